/** The soak that ci/soak runs: faults and reconnections on real UCX, between private hosts. */
@NullMarked
package io.millrace.soak;

import org.jspecify.annotations.NullMarked;
