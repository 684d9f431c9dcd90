/**
 * What a query answered and how it was planned, and the comparison of two such runs. It runs on the
 * main threads of the command and of its drivers.
 */
@NullMarked
package io.millrace.bench.plans;

import org.jspecify.annotations.NullMarked;
