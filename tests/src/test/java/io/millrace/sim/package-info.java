/**
 * The real connection, fetch and serve code on a simulated fabric, directory and clock. All of it
 * runs on the test's thread, and one seed decides everything.
 */
@NullMarked
package io.millrace.sim;

import org.jspecify.annotations.NullMarked;
