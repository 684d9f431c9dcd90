/**
 * The fabric on JUCX, and native loading. The only user of JUCX. A mistake here kills the JVM
 * instead of throwing, so UCX's callbacks only queue events, and the loop runs them afterwards.
 */
@NullMarked
package io.millrace.carrier.ucx.jucx;

import org.jspecify.annotations.NullMarked;
