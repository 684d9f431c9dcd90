/** What the tests share: blocks with known bytes, peers on loopback, and child processes. */
@NullMarked
package io.millrace.testing;

import org.jspecify.annotations.NullMarked;
