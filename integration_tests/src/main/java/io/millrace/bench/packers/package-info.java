/** {@code ci/bench packers}: the format's bit packing against that of two libraries, under JMH. */
@NullMarked
package io.millrace.bench.packers;

import org.jspecify.annotations.NullMarked;
