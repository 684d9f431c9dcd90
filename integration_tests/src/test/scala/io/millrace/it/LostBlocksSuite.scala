package io.millrace.it

import java.nio.file.Files

import io.millrace.it.support._
import io.millrace.metrics.Counter._
import org.apache.spark.{FetchFailed, SparkEnv, TaskContext}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.rdd.RDD

/** Blocks that are damaged or gone end in a fetch failure, and Spark recomputes them. */
class LostBlocksSuite extends SparkSuite {
  private val shared = new Shared(Cluster.of(2, 1))

  private class Scene {
    val cluster: Cluster = shared()
    val Seq(writer, reader) = cluster.awaitExecutors(2)
    val gate: Gate = Gate(cluster)

    /** Reads to the right answer, by way of one failure, which names the block. */
    def failure(shuffle: Shuffle, mapIndex: Int, partition: Int)(read: => Seq[Int]): FetchFailed =
      failureOfAny(shuffle, Seq(mapIndex), partition)(read)

    /** When several blocks are lost, the window that fails first decides which one is named. */
    def failureOfAny(shuffle: Shuffle, maps: Seq[Int], partition: Int)(
        read: => Seq[Int]
    ): FetchFailed = {
      val expected = maps.map(map => (writer, shuffle.id, shuffle.mapId(map), map, partition))
      val run = cluster.observe(read)
      assertRight(run.result, shuffle)
      assert(run.failures.size == 1 && run.mapTasks > 0)
      val f = run.fetchFailures.head
      val named = (f.bmAddress.executorId, f.shuffleId, f.mapId, f.mapIndex, f.reduceId)
      assert(expected.contains(named))
      f
    }
  }

  /** Spoils the last frame of the last block of the second of three maps. */
  private def corrupt(shuffle: Shuffle): String = {
    Damage.flip(shuffle.dataFile(1), Files.size(shuffle.dataFile(1)) - 100, 1)
    s"Block shuffle_${shuffle.id}_${shuffle.mapId(1)}_1 is corrupted due to DISK_ISSUE"
  }

  test("stock Spark's diagnosis of a corrupt block is the one that these tests expect") {
    val cluster = fresh(Cluster.local(Cluster.Stock))
    val shuffle = new Shuffle(cluster, Nil, maps = 3, partitions = 2).write()
    val diagnosis = corrupt(shuffle)
    assert(SparkInternals.read(shuffle.dependency, 1).left.get.message.contains(diagnosis))
  }

  Seq("one window" -> 64, "several windows" -> 3000).foreach { case (size, rows) =>
    test(s"a corrupt block of $size gets that diagnosis") {
      new Scene {
        val shuffle = new Shuffle(cluster, Seq(writer), 3, 2, rows).write()
        val diagnosis = corrupt(shuffle)
        assert(failure(shuffle, 1, 1)(shuffle.readOn(reader)).message.contains(diagnosis))
      }
    }
  }

  test("a block that is corrupt from its start is fetched once more first") {
    new Scene {
      val shuffle = new Shuffle(cluster, Seq(writer), maps = 3).write()
      Damage.flip(shuffle.dataFile(1), 0, 1)
      val before = cluster.counters(reader)(BLOCKS_READ_AGAIN)
      assert(failure(shuffle, 1, 0)(shuffle.readOn(reader)).message.contains("DISK_ISSUE"))
      assert(cluster.counters(reader)(BLOCKS_READ_AGAIN) == before + 1)
    }
  }

  test("a file that lacks only its end mark is detected, by a peer and by its own executor") {
    new Scene {
      Seq(reader, writer).foreach { where =>
        val shuffle = new Shuffle(cluster, Seq(writer), maps = 3).write()
        Damage.cut(shuffle.dataFile(1), Files.size(shuffle.dataFile(1)) - 21)
        failure(shuffle, 1, 0)(shuffle.readOn(where))
      }
    }
  }

  test("a shuffle that is cleaned up while it is served gives its disk space back") {
    new Scene {
      val shuffle = Shuffle.ofLargeBlocks(cluster, writer)
      val server = cluster.process(writer)
      def held = server.files.filter(_.contains(s"/shuffle_${shuffle.id}_"))
      failureOfAny(shuffle, maps = Seq(0, 1), 0)(
        Patience.during(shuffle.readOn(reader, Some(gate))) {
          gate.awaitTask()
          assert(held.nonEmpty)
          LostBlocksSuite.cleanUp(cluster, writer, shuffle.id)
          Patience.until("the deleted files are closed")(held.isEmpty)
          gate.open()
        }
      )
      assert(held.nonEmpty && !held.exists(_.endsWith("(deleted)")))
      shuffle.rows.cleanShuffleDependencies(blocking = true)
      assert(held.isEmpty)
      awaitFullPools(cluster)
    }
  }

  test("a peer that is killed in mid-block", Slow) {
    new Scene {
      val shuffle = Shuffle.ofLargeBlocks(cluster, writer)
      val server = cluster.process(writer)
      failure(shuffle, 0, 0)(Patience.during(shuffle.readOn(reader, Some(gate))) {
        gate.awaitTask()
        server.kill()
        Patience.until("the driver knows")(!cluster.executors.contains(writer))
        gate.open()
      })
      awaitFullPools(cluster)
    }
  }

  test("repartition loses and repeats no row when an executor is killed in mid-stage", Slow) {
    new Scene {
      val victim = cluster.process(writer)
      val rows = LostBlocksSuite.repartitioned(cluster, gate, writer)
      val run = cluster.observe(Patience.during(rows.collect().sorted.toSeq) {
        gate.awaitTask()
        victim.kill()
        Patience.until("the driver knows")(!cluster.executors.contains(writer))
        gate.open()
      })
      val exact = run.result == (0 until LostBlocksSuite.Rows)
      assert(exact, s"${run.result.size} rows, ${run.result.distinct.size} distinct")
      assert(run.failures.nonEmpty && run.mapTasks > 16 && run.counted(UCX_BYTES_READ) > 0)
    }
  }
}

private object LostBlocksSuite {
  val Rows = 100000

  /** What Spark's cleaner has each executor do. Its driver's part would end a running job. */
  def cleanUp(cluster: Cluster, executor: String, shuffleId: Int): Boolean =
    cluster.on(executor)(Cluster.manager.unregisterShuffle(shuffleId))

  /** The victim stops at the gate in the second stage, after some of that stage is done. */
  def repartitioned(cluster: Cluster, gate: Gate, victim: String): RDD[Int] = {
    val numbers = Pinned(cluster.sc.parallelize(0 until Rows, 8), cluster.executors: _*)
    val gated = numbers.repartition(8).mapPartitions { rows =>
      val late = SparkEnv.get.executorId == victim && TaskContext.getPartitionId() >= 4
      if (late) gate.afterFirst(rows) else rows
    }
    Pinned(gated, cluster.executors: _*).repartition(5)
  }
}
