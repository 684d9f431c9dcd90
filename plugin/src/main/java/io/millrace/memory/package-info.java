/**
 * All off-heap memory: one allocation, registered once and cut into pools of windows. Each pool
 * belongs to one loop. A window has one owner at a time, who may lend it to another thread.
 */
@NullMarked
package io.millrace.memory;

import org.jspecify.annotations.NullMarked;
