package org.apache.spark.millrace

import org.apache.logging.log4j.Level
import org.apache.logging.log4j.core.config.Configurator
import org.apache.spark.SparkContext
import org.apache.spark.sql.catalyst.rules.PlanChangeLogger
import org.apache.spark.sql.execution.{adaptive, metric}
import org.apache.spark.sql.test.{SharedSparkSession, TestSparkSession}

/** On executor processes, with the two cores that Spark's `local[2]` gives a suite. */
trait SqlOnCluster extends SharedSparkSession with OnMillrace {
  override protected def createSparkSession: TestSparkSession = {
    // Tasks do not wait for the executor that has their blocks, so more of them cross UCX.
    val conf = sparkConf.set("spark.locality.wait", "0")
    new TestSparkSession(new SparkContext("local-cluster[2,1,1024]", "test", conf))
  }

  finallyHasRead("over UCX")(_.ucx)
}

class AdaptiveQueryExecSuite extends adaptive.AdaptiveQueryExecSuite with SqlOnCluster {
  // One test reads this log, and counts on the level that Spark's build sets.
  Configurator.setLevel(classOf[PlanChangeLogger[_]].getName, Level.INFO)
}

class SQLMetricsSuite extends metric.SQLMetricsSuite with SqlOnCluster

/** Again on `local[2]`, for the tests that expect a single process. */
class LocalSQLMetricsSuite extends metric.SQLMetricsSuite with OnMillrace {
  finallyHasRead("from an executor's own files")(_.local)
}
