/**
 * The fabric on JUCX, and native loading. The only user of JUCX. A mistake here kills the JVM
 * instead of throwing, so UCX's callbacks only queue events, and the loop runs them afterwards.
 */
@NullMarked
package io.millrace.fabric.ucx;

import org.jspecify.annotations.NullMarked;
