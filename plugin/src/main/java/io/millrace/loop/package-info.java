/**
 * Loops, which run the tasks of one side of a transport one at a time, with timers and an injected
 * clock. Other threads talk to a loop by queue. Its tasks never touch disk or run user code.
 */
@NullMarked
package io.millrace.loop;

import org.jspecify.annotations.NullMarked;
