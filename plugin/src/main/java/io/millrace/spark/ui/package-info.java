/** The tab in Spark's UI: plain HTML, made on the threads of the UI's server. */
@NullMarked
package io.millrace.spark.ui;

import org.jspecify.annotations.NullMarked;
