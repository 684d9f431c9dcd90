/**
 * {@code ci/bench jobs}, {@code plans} and {@code capture}: whole Spark jobs, on stock Spark and on
 * Millrace. Each variant has a driver process of its own, and the command's main thread gives them
 * turns.
 */
@NullMarked
package io.millrace.bench.jobs;

import org.jspecify.annotations.NullMarked;
