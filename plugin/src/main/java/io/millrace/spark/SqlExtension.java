package io.millrace.spark;

import io.millrace.spark.sort.SortedRunsRule;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Adds sorted runs to Spark SQL. The manager names it in {@code spark.sql.extensions}; a user need
 * not. The name stays in settings that are copied to another context, so it asks the manager again.
 * It is built for Java 8.
 */
public final class SqlExtension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  @SuppressWarnings("PatternMatchingInstanceof") // Java 8 has none.
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Object manager = SparkEnv.get().shuffleManager();
    if (manager instanceof UcxShuffleManager && ((UcxShuffleManager) manager).sortsRuns()) {
      SortedRunsRule.addTo(extensions);
    }
    return BoxedUnit.UNIT;
  }
}
