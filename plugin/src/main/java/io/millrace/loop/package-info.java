/**
 * A thread that owns UCX workers and the state of their connections: its task queue, timers and
 * clock. Other threads talk to it by queue. It never touches disk or runs user code.
 */
@NullMarked
package io.millrace.loop;

import org.jspecify.annotations.NullMarked;
