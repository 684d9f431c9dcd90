/** Captured shuffle blocks: taking them from Spark, and their files. It runs on the main thread. */
@NullMarked
package io.millrace.bench.capture;

import org.jspecify.annotations.NullMarked;
