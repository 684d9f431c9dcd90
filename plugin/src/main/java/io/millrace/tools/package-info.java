/**
 * The command line: {@code java -jar millrace.jar}. It needs no Spark, and runs on the main thread.
 */
@NullMarked
package io.millrace.tools;

import org.jspecify.annotations.NullMarked;
