/**
 * The shuffle manager, which Spark calls from any thread. It and its sub-packages are the only
 * users of Spark. Each imports only from those before it: {@code compat}, {@code report}, {@code
 * metrics}, {@code ui}, {@code driver}, {@code executor}, {@code source}, {@code decode}, {@code
 * read}.
 */
@NullMarked
package io.millrace.spark;

import org.jspecify.annotations.NullMarked;
