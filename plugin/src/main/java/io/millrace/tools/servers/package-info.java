/**
 * The servers that a benchmark reads from: child processes, or those of a peer list. The main
 * thread drives them.
 */
@NullMarked
package io.millrace.tools.servers;

import org.jspecify.annotations.NullMarked;
