package org.apache.spark.millrace

import org.apache.spark
import org.apache.spark.{LocalSparkContext, SparkContext}

/** Two of these suites choose Spark's manager in `beforeAll`, so ours is set after that. */
trait ShufflesOnMillrace extends spark.ShuffleSuite with OnMillrace {
  override def beforeAll(): Unit = {
    super.beforeAll()
    conf.setAll(settings)
  }

  finallyHasRead("over UCX")(_.ucx)
}

class ShuffleSuite extends spark.ShuffleSuite with ShufflesOnMillrace

class SortShuffleSuite extends spark.SortShuffleSuite with ShufflesOnMillrace

class ExternalShuffleServiceSuite extends spark.ExternalShuffleServiceSuite with ShufflesOnMillrace

/** On executor processes, where Spark runs it on `local[4]`. */
class SortingSuite extends spark.rdd.SortingSuite with OnMillrace {
  override lazy val sc = new SparkContext("local-cluster[2,2,1024]", "test", conf.setAll(settings))

  override protected def initializeContext(): Unit = ()

  override def afterAll(): Unit =
    try LocalSparkContext.stop(sc)
    finally super.afterAll()

  finallyHasRead("over UCX")(_.ucx)
}

class DistributedSuite extends spark.DistributedSuite with OnMillrace {
  finallyHasRead("over UCX")(_.ucx)
}

/** Only its tests in local mode have a shuffle. */
class JobCancellationSuite extends spark.JobCancellationSuite with OnMillrace {
  finallyHasRead("from an executor's own files")(_.local)
}

class HostLocalShuffleReadingSuite
    extends spark.shuffle.HostLocalShuffleReadingSuite
    with OnMillrace {
  finallyHasRead("from a neighbour's files")(_.sameHost)
}

class BlockManagerDecommissionIntegrationSuite
    extends spark.storage.BlockManagerDecommissionIntegrationSuite
    with OnMillrace {
  finallyHasRead("over UCX")(_.ucx)
}
