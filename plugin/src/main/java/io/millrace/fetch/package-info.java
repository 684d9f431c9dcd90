/**
 * The reading side: metadata, planning windows, flow control and prefetch. {@link
 * io.millrace.fetch.Fetch} and its outcomes are the caller's; the rest runs on the fetching loop.
 */
@NullMarked
package io.millrace.fetch;

import org.jspecify.annotations.NullMarked;
