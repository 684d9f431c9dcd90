/** The checks of a host. Those that load UCX run in a child process, which may crash or hang. */
@NullMarked
package io.millrace.tools.doctor;

import org.jspecify.annotations.NullMarked;
