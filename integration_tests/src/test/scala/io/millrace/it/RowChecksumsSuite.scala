package io.millrace.it

import scala.util.Random

import io.millrace.it.support._
import io.millrace.metrics.Counter.UCX_BYTES_READ
import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.deploy.SparkInternals.isAtLeast
import org.apache.spark.sql.{Dataset, Encoders}
import org.apache.spark.sql.functions.col

/** From 4.1, Spark learns from checksums of rows that a map's second attempt gave other rows. */
class RowChecksumsSuite extends SparkSuite {
  import RowChecksumsSuite._

  if (isAtLeast(4, 1)) test("a retried indeterminate stage loses and repeats no row") {
    val cluster = fresh(Cluster.of(2, 1, Settings: _*))
    val victim = cluster.executors.head
    val process = cluster.process(victim)
    val late = Gate(cluster)
    val rows = dealtAtRandom(cluster, victim, Gate(cluster), late)
    val run = cluster.observe(Patience.during(rows.collect().sorted.toSeq) {
      late.awaitTask()
      process.kill()
      Patience.until("the driver knows")(!cluster.executors.contains(victim))
      late.open()
    })
    val exact = run.result == (0 until Rows)
    assert(exact, s"${run.result.size} rows, ${run.result.distinct.size} distinct")
    assert(run.failures.nonEmpty && run.counted(UCX_BYTES_READ) > 0)
  }
}

private object RowChecksumsSuite {
  val Rows = 20000

  val Settings: Seq[(String, String)] = Seq(
    "spark.sql.shuffle.orderIndependentChecksum.enabled" -> "true",
    "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch" -> "true",
    "spark.sql.adaptive.enabled" -> "false"
  )

  /**
   * The victim deals the rows out, in a way that Spark cannot see is random. It ends no task of the
   * second stage, and the other executor stops at the `late` gate when it has ended some.
   */
  def dealtAtRandom(cluster: Cluster, victim: String, never: Gate, late: Gate): Dataset[Int] = {
    val pairs = Encoders.tuple(Encoders.scalaInt, Encoders.scalaInt)
    val keyed = cluster.sc
      .parallelize(0 until Rows, 2)
      .map(n => (Random.nextInt(), n))
      .mapPartitions(Writing.expectingWriter(ours = true))
    cluster.spark
      .createDataset(Pinned(keyed, victim))(pairs)
      .repartition(8, col("_1"))
      .mapPartitions { (rows: Iterator[(Int, Int)]) =>
        if (SparkEnv.get.executorId == victim) never.pass()
        else if (TaskContext.getPartitionId() >= 4) late.pass()
        rows.map(_._2)
      }(Encoders.scalaInt)
      .repartition(3, col("value"))
  }
}
