package io.millrace.it

import java.nio.file.Files

import io.millrace.it.support._
import io.millrace.metrics.Counter.BLOCKS_READ_AGAIN
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.shuffle.{FrameInternals, WriterInternals}
import org.apache.spark.sql.execution.{CoalescedPartitionSpec, ShuffledRowRDD}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.functions.col

/** Column frames on executor processes, with the default settings. */
class FramesSuite extends SparkSuite {
  private val shared = new Shared(Cluster.of(2, 1))

  private class Scene {
    val cluster: Cluster = shared()
    val Seq(writer, reader) = cluster.awaitExecutors(2)
  }

  // It must come first.
  test("Spark's fetcher reads frames on an executor that has run no writer or reader of ours") {
    new Scene {
      val shuffle = new SqlShuffle(cluster, Seq(writer)).writeFrames()
      val run = cluster.observe(shuffle.fetchByHandOn(reader))
      assertRight(run.result, shuffle)
      assert(run.failures.isEmpty && run.mapTasks == 0)
      val ours = Seq("io.millrace.spark.write.SqlRowEncoder", "io.millrace.spark.read.SqlRows")
      assert(FramesSuite.loaded(cluster, reader, ours).isEmpty)
    }
  }

  test("indexes, the writer's lengths and the byte metrics are exact, unlike planned sizes") {
    new Scene {
      val shuffle = new SqlShuffle(cluster, Seq(writer))
      val run = cluster.observe(shuffle.readOn(reader))
      assertRight(run.result, shuffle)
      assertAllOverUcx(run)
      assert(shuffle.framed == Set(true))
      val stored = (0 until 3).map(map => Files.size(shuffle.dataFile(map))).sum
      assert(run.written(_.bytesWritten) == stored && run.read(_.totalBytesRead) == stored)
      assert(FrameInternals.plannedSizes(shuffle.dependency).sum > 2 * stored)
      val (told, indexed, fileSize) = FramesSuite.writeByHand(cluster, writer, shuffle)
      assert(told == indexed && told.sum == fileSize && fileSize > 0)
    }
  }

  test("rows larger than a frame, and than the writer's budget, reach both readers") {
    new Scene {
      val shuffle = new SqlShuffle(cluster, Seq(writer), longText = 1500000).writeFrames()
      assertRight(shuffle.readOn(reader), shuffle)
      assertRight(shuffle.fetchByHandOn(reader), shuffle)
    }
  }

  test("a range of partitions is fetched as one block of frames") {
    new Scene {
      val session = cluster.spark.newSession()
      session.conf.set("spark.sql.adaptive.enabled", "false")
      val query = session.range(0, 30000, 1, 2).repartition(6, col("id"))
      val exchange = query.queryExecution.executedPlan.asInstanceOf[ShuffleExchangeExec]
      // What adaptive execution makes of an exchange whose partitions it coalesces.
      val range = exchange.getShuffleRDD(Array(CoalescedPartitionSpec(0, 6)))
      val run = cluster.observe(FramesSuite.ids(range.asInstanceOf[ShuffledRowRDD]))
      val exact = run.result == (0L until 30000L)
      assert(exact && run.read(_.totalBlocksFetched) == 2)
      assert(FramesSuite.framed(cluster, exchange.shuffleDependency.shuffleId, 6) == Set(true))
    }
  }

  for (byHand <- Seq(false, true); first <- Seq(true, false)) {
    val (which, by) = (if (first) "first" else "last", if (byHand) "Spark's fetcher" else "us")
    test(s"a damaged $which frame, read by $by, is diagnosed and computed again") {
      new Scene {
        val shuffle = new SqlShuffle(cluster, Seq(writer), partitions = 1, rowsPerBlock = 12000)
        val file = shuffle.writeFrames().dataFile(1)
        val block = s"shuffle_${shuffle.id}_${shuffle.mapId(1)}_0"
        Damage.flip(file, if (first) 40 else Files.size(file) - 40, 1)
        val run =
          cluster.observe(if (byHand) shuffle.fetchByHandOn(reader) else shuffle.readOn(reader))
        assertRight(run.result, shuffle)
        assert(run.failures.size == 1 && run.mapTasks > 0)
        assert(run.fetchFailures.map(_.mapIndex) == Seq(1))
        assert(run.fetchFailures.head.message.contains(s"$block is corrupted due to DISK_ISSUE"))
        assert(run.counted(BLOCKS_READ_AGAIN) == (if (first && !byHand) 1 else 0))
      }
    }
  }

  // It must come last, since the executor keeps the setting.
  test("forced spills are joined into blocks that both readers read") {
    new Scene {
      FramesSuite.forceSpills(cluster, writer)
      val shuffle = new SqlShuffle(cluster, Seq(writer), 1, 201, 100, longText = 300000)
      assert(cluster.observe(shuffle.write()).spilledBytes > 0)
      // One block starts with a row that is larger than a frame, and so with Spark's codec.
      assert(shuffle.framed == Set(true, false))
      val right = Seq(false, true).map(shuffle.readInOneTask(reader, _) == shuffle.expected)
      assert(right == Seq(true, true))
    }
  }
}

private object FramesSuite {
  def loaded(cluster: Cluster, executor: String, classes: Seq[String]): Seq[String] =
    cluster.on(executor)(classes.filter(JobsSuite.isLoaded))

  def forceSpills(cluster: Cluster, executor: String): Unit =
    cluster.on(executor)(WriterInternals.set(Writing.RecordsPerSpill, 5000))

  def ids(rows: ShuffledRowRDD): Seq[Long] = rows.map(_.getLong(0)).collect().sorted.toSeq

  def framed(cluster: Cluster, shuffleId: Int, partitions: Int): Set[Boolean] =
    SparkInternals.mapOutputs(shuffleId).toSet[(String, Long)].flatMap { case (executor, mapId) =>
      cluster.on(executor)(FrameInternals.framed(shuffleId, mapId, partitions))
    }

  /** The lengths by the writer and by the index, and the size of the file. */
  def writeByHand(
      cluster: Cluster,
      on: String,
      shuffle: SqlShuffle
  ): (Seq[Long], Seq[Long], Long) = {
    val (handle, id) = (shuffle.dependency.shuffleHandle, shuffle.id)
    cluster.on(on) {
      val (map, told) =
        FrameInternals.write(handle, Iterator.tabulate(5000)(n => (n, SqlShuffle.rowOf(n, 0))))
      (
        told,
        FrameInternals.lengths(id, map, told.size),
        Files.size(SparkInternals.dataFile(id, map))
      )
    }
  }
}
