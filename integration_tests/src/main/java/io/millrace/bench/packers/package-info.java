/** {@code ci/bench packers}: the format's bit packing against Parquet's, under JMH. */
@NullMarked
package io.millrace.bench.packers;

import org.jspecify.annotations.NullMarked;
