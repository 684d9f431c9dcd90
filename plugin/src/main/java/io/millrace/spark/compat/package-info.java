/** What it takes to call Spark from Java, on several versions. Stateless, for any thread. */
@NullMarked
package io.millrace.spark.compat;

import org.jspecify.annotations.NullMarked;
