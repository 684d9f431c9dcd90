package io.millrace.it

import java.nio.file.{Files, Path}

import io.millrace.it.support._
import io.millrace.metrics.Counter._
import org.apache.spark.deploy.SparkInternals

/** Copies in a local folder. `StoresSuite` has HDFS and S3. */
class StoredCopiesSuite extends Losses {
  private val storage = new FaultyStorage

  override protected def copies: Seq[(String, String)] = storage.settings

  override protected def withoutCopies(scene: Scene)(code: => Unit): Unit =
    storage.during("hold")(code)

  override protected def copyOf(scene: Scene, shuffle: NumberedShuffle): Path =
    storage.objects(shuffle.id).filter(_.endsWith(s"${shuffle.mapId(0)}")).head

  test("a map is one object, which is read only after its executor, and a range at a time") {
    new Scene {
      val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 3, partitions = 5).write(), 3)
      assert(storage.objects(shuffle.id).size == 3)
      assertAllOverTheNettyCarrier(cluster.observe(shuffle.readOn(reader)))
      copied.kill(writer, victim)
      val run = cluster.observe(shuffle.readOn(reader))
      assertNothingRanAgain(run, shuffle)
      assert(run.counted(STORAGE_BYTES_READ) == run.read(_.totalBytesRead))
      // And one for each map's index.
      assert(run.counted(STORAGE_BLOCKS_READ) == 15 && run.counted(STORAGE_READS) == 15 + 3)
    }
  }

  test("a query's ranges of partitions are read from storage, past the first page of an index") {
    new Scene {
      val spark = cluster.spark
      spark.conf.set("spark.sql.shuffle.partitions", "3000")
      val keys = Pinned(cluster.sc.parallelize(0L until 30000L, 4), writer)
      val groups = spark.createDataset(keys)(org.apache.spark.sql.Encoders.scalaLong).distinct().rdd
      copied.await("outputs_safe", 4)
      copied.kill(writer, victim)
      // On Spark 4.3, the RDD of a query does not leave this on for the jobs that come after.
      cluster.sc.setLocalProperty("__fetch_continuous_blocks_in_batch_enabled", "true")
      val run = cluster.observe(Pinned(groups, reader).collect().sorted.toSeq)
      assert(run.result == (0L until 30000L) && run.mapTasks == 0)
      // For each map one range, and the pages of the index at its two ends.
      assert(groups.getNumPartitions == 1 && run.counted(STORAGE_READS) == 4 * 3)
    }
  }

  Seq("our reader" -> false, "Spark's" -> true).foreach { case (who, byHand) =>
    test(s"for $who, one missing object costs one map, and many do not cost the job") {
      new Scene(fresh(start())) {
        val shuffle =
          safe(new SqlShuffle(cluster, Seq(writer), maps = 8, partitions = 1).write(), 8)
        copied.kill(writer, victim)
        def readWithout(maps: Seq[Int]) = {
          maps.foreach(i =>
            storage
              .objects(shuffle.id)
              .filter(_.endsWith(s"${shuffle.mapId(i)}"))
              .foreach(Files.delete)
          )
          val run = cluster.watch(shuffle.readInOneTask(reader, byHand))
          assertRight(run.result, shuffle)
          run
        }
        val first = readWithout(Seq(0))
        assert(first.mapTasks == 1 && first.fetchFailures.size == 1)
        assert(readWithout(1 until 8).fetchFailures.size == 1)
      }
    }
  }

  test("Spark's reader leaves all the executors of a silent host after one failure") {
    new Scene {
      val shuffle = safe(new SqlShuffle(cluster, Seq(writer, third), maps = 4).write(), 4)
      val run = cluster.watch(victim.whileFrozen(processes(third).whileFrozen {
        Thread.sleep(3000) // With the fetch's own timeout, that is twice deadAfter.
        shuffle.readInOneTask(reader, byHand = true)
      }))
      assertRight(run.result, shuffle)
      assert(run.fetchFailures.size == 1 && run.mapTasks == 0)
    }
  }

  test("a store that throttles is asked again, for writes and for reads") {
    new Scene {
      storage.during("throttle") {
        val failedBefore = copied("failed")
        val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 4).write(), 4)
        copied.kill(writer, victim)
        assertNothingRanAgain(cluster.observe(shuffle.readOn(reader)), shuffle)
        assert(copied("failed") == failedBefore)
      }
    }
  }

  test("a store that refuses fails no job: the outputs go without, and are counted") {
    new Scene {
      storage.during("refuse") {
        val shuffle = new Shuffle(cluster, Seq(writer), maps = 3)
        val run = cluster.observe(shuffle.readOn(reader))
        assertRight(run.result, shuffle)
        copied.await("outputs_without", 3)
        assert(run.failures.isEmpty && storage.objects(shuffle.id).isEmpty)
        Patience.until("the driver has named the cause") {
          warnings(cluster.driverLog).exists(
            _.matches(s".*Executor $writer could not copy.*AccessDenied.*")
          )
        }
      }
    }
  }

  test("objects go with their shuffle, even one that is under way, and all with the application") {
    new Scene {
      val done = safe(new Shuffle(cluster, Seq(writer)).write(), 2)
      val late = new Shuffle(cluster, Seq(writer), maps = 1)
      val madeBefore = copied("made")
      storage.during("hold") {
        late.write()
        storage.awaitHeldUpload()
        SparkInternals.cleanShuffles(cluster.sc)
        Patience.until("the first shuffle's objects are gone")(storage.objects(done.id).isEmpty)
      }
      val kept = safe(new Shuffle(cluster, Seq(writer)).write(), 2)
      Patience.until("the late object is gone")(storage.objects(late.id).isEmpty)
      assert(storage.objects(kept.id).size == 2 && copied("made") == madeBefore + 2)
      stopCluster()
      assert(Copied.isEmpty(storage.folder))
    }
  }

  test("an application that ends during an upload waits for it, and leaves nothing") {
    new Scene(fresh(start())) {
      val stopping = new Thread(() => stopCluster())
      val leftMeanwhile = storage.during("hold") {
        new Shuffle(cluster, Seq(writer), maps = 1).write()
        storage.awaitHeldUpload()
        stopping.start()
        stopping.join(2000)
        Copied.isEmpty(storage.folder)
      }
      stopping.join()
      assert(!leftMeanwhile && Copied.isEmpty(storage.folder))
      assert(!cluster.driverLog.exists(_.contains("Failed to send")))
    }
  }

  test("dynamic allocation releases every executor, but none before its outputs are stored") {
    val allocation = Seq(
      "enabled" -> "true",
      "initialExecutors" -> "1",
      "executorIdleTimeout" -> "2s",
      "shuffleTracking.enabled" -> "false"
    ).map { case (key, value) => s"spark.dynamicAllocation.$key" -> value }
    val cluster =
      fresh(new Cluster("local-cluster[1,1,1024]", copies ++ Cluster.DefaultCarriers ++ allocation))
    val shuffle = new Shuffle(cluster, Nil, maps = 3)
    storage.during("hold") {
      shuffle.write()
      val writers = cluster.executors
      Thread.sleep(5000) // Twice the idle timeout, and more.
      assert(writers.nonEmpty && cluster.executors == writers)
    }
    Patience.until("no executor is left")(cluster.executors.isEmpty)
    val run = cluster.watch(shuffle.rows.map(Shuffle.checked).collect().sorted.toSeq)
    assertRight(run.result, shuffle)
    assert(run.mapTasks == 0 && run.failures.isEmpty)
  }

  private lazy val file = Files.createTempFile(Cluster.newDirectory(), "not-a-", ".directory")

  Seq[(String, () => String, String)](
    ("has no file system", () => "nosuch://bucket/copies", "No FileSystem for scheme"),
    ("lies under a file", () => s"$file/copies", "not a directory"),
    ("cannot be written", () => "/proc/copies", "/proc/copies")
  ).foreach { case (fault, path, cause) =>
    test(s"a path that $fault stops the application at its start") {
      stopCluster()
      val thrown = intercept[Exception](Cluster.local(Copied.in(path()): _*).close())
      val messages =
        Iterator.iterate[Throwable](thrown)(_.getCause).takeWhile(_ != null).mkString(" ")
      assert(
        messages.contains(s"copies.path=${path()} cannot hold copies") && messages.contains(cause)
      )
    }
  }
}
