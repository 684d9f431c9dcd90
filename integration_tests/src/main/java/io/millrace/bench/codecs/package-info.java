/** {@code ci/bench codecs}: ways to store captured blocks, timed by JMH on one thread. */
@NullMarked
package io.millrace.bench.codecs;

import org.jspecify.annotations.NullMarked;
