package io.millrace.it

import java.net.URI

import scala.collection.mutable.ListBuffer

import io.millrace.it.support._
import org.apache.commons.lang3.exception.ExceptionUtils
import org.apache.hadoop.fs.{Path, RawLocalFileSystem}
import org.apache.hadoop.fs.permission.FsPermission
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.streaming.StreamingQueryException
import org.scalatest.DoNotDiscover
import org.scalatest.time.{Minutes, Span}

/** Each batch of a streaming query is a new shuffle, so whatever a shuffle leaves adds up. */
@DoNotDiscover
class StreamingSuite extends SparkSuite {
  import StreamingSuite._

  override protected def hangLimit: Span = Span(20, Minutes)

  test("a thousand batches are right, and leave memory, descriptors and threads flat") {
    val cluster = fresh(Cluster.of(2, 1, Settings: _*))
    val footprints = ListBuffer.empty[Seq[Footprint]]
    val run = cluster.observe(countUntilStopped(cluster) { (counts, batch) =>
      val expected = (0L until Keys).map(_ -> (batch + 1) * RowsPerKey)
      assert(counts.collect().map(row => (row.getLong(0), row.getLong(1))).sorted.toSeq == expected)
      if (batch + 1 == WarmUp || batch + 1 == Batches) footprints += afterCleanUp(cluster)
      if (batch + 1 == Batches) throw new Enough
    })
    if (!run.result.isInstanceOf[Enough]) fail(run.result)
    val pairs = footprints.head.zip(footprints.last)
    pairs.foreach { case (before, after) =>
      info(s"After $WarmUp batches: $before. After $Batches: $after.")
    }
    assertAllOverUcx(run)
    assert(run.mapTasks == 2 * Batches)
    awaitFullPools(cluster)
    pairs.foreach { case (before, after) =>
      assert(after.descriptors <= before.descriptors + 2 * FewFiles)
      assert(after.threads <= before.threads + 8)
      assert(after.heapKiB < before.heapKiB + 4096)
      assert(after.directKiB < before.directKiB + 1024)
      assert(after.residentKiB < before.residentKiB + 32768)
    }
  }

  /** Gives whatever stopped the query. */
  private def countUntilStopped(cluster: Cluster)(check: (DataFrame, Long) => Unit): Throwable = {
    val query = cluster.spark.readStream
      .format("rate-micro-batch")
      .option("rowsPerBatch", Keys * RowsPerKey)
      .option("numPartitions", 2L)
      .load()
      .selectExpr(s"value % $Keys as key")
      .groupBy("key")
      .count()
      .writeStream
      .outputMode("update")
      .option("checkpointLocation", s"plain://${cluster.directory}/checkpoint")
      .foreachBatch(check)
      .start()
    try ExceptionUtils.getRootCause(intercept[StreamingQueryException](query.awaitTermination()))
    finally query.stop()
  }

  /** Spark forgets a shuffle only when the driver has collected its garbage. */
  private def afterCleanUp(cluster: Cluster): Seq[Footprint] = cluster.executors.map { id =>
    Patience.until(s"executor $id has closed the files of past shuffles") {
      System.gc()
      cluster.process(id).files.count(_.contains("/shuffle_")) <= FewFiles
    }
    Footprint.of(cluster, id)
  }
}

object StreamingSuite {
  private val Batches = 1000
  private val WarmUp = 300
  private val Keys = 20L
  private val RowsPerKey = 10L
  private val FewFiles = 4

  private val Settings = Seq(
    "spark.sql.shuffle.partitions" -> "2",
    "spark.hadoop.fs.plain.impl" -> classOf[PlainFiles].getName,
    "spark.sql.streaming.checkpoint.fileChecksum.enabled" -> "false",
    // With all of the heap resident from the start, any growth is native. Without the ratio, a
    // full collection leaves up to 5% of the heap dead, and counts that as used.
    Cluster.ExecutorOptions -> "-Xms1g -XX:+AlwaysPreTouch -XX:MarkSweepDeadRatio=0"
  )

  private final class Enough extends Exception

  /** Without its native library, Hadoop starts several processes for each checkpoint file. */
  class PlainFiles extends RawLocalFileSystem {
    override def getUri: URI = URI.create("plain:///")

    override def setPermission(file: Path, permission: FsPermission): Unit = ()
  }
}
