package io.millrace.it

import io.millrace.it.support._
import io.millrace.metrics.Counter._
import org.apache.spark.HashPartitioner
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.rdd.RDD

/** Spark's features that move or outlive an executor's blocks. None of them is a fallback. */
class FeaturesSuite extends SparkSuite {

  private def withService(test: (Int, Seq[(String, String)]) => Unit): Unit = {
    val service = new ShuffleService
    try test(service.port, service.settings)
    finally {
      stopCluster()
      service.close()
    }
  }

  private def assertFromService(run: Run[Seq[Int]], shuffle: NumberedShuffle): Unit = {
    assertRight(run.result, shuffle)
    assertAllBySparksFetcher(run)
    assert(run.mapTasks == 0 && run.counted(FALLBACKS) == 0)
  }

  test("with the shuffle service: UCX while an executor lives, the service after it is killed") {
    withService { (_, service) =>
      val cluster = fresh(Cluster.of(2, 1, service: _*))
      val Seq(writer, reader) = cluster.executors
      val shuffle = new Shuffle(cluster, Seq(writer), partitions = 3)
      assertAllOverUcx(cluster.observe(shuffle.readOn(reader)))
      val frames = new SqlShuffle(cluster, Seq(writer)).writeFrames()

      cluster.process(writer).kill()
      Patience.until("the driver knows")(!cluster.executors.contains(writer))
      assertFromService(cluster.observe(shuffle.readOn(reader)), shuffle)
      assertFromService(cluster.observe(frames.readOn(reader)), frames)
      assert(warnings(cluster.log(reader)).isEmpty)
    }
  }

  test("with the shuffle service, an executor that has only just gone is no fallback") {
    withService { (_, service) =>
      val cluster = fresh(Cluster.of(2, 1, service :+ Cluster.WithFallback: _*))
      val Seq(writer, reader) = cluster.executors
      val victim = cluster.process(writer)
      val shuffle = new Shuffle(cluster, Seq(writer)).write()
      shuffle.readOn(reader) // The reader's copy of the directory is now fresh.
      victim.kill()
      Patience.until("the driver knows")(!cluster.executors.contains(writer))
      assertFromService(cluster.observe(shuffle.readOn(reader)), shuffle)
      assert(warnings(cluster.log(reader)).isEmpty)
    }
  }

  test("with dynamic allocation, blocks outlive a released executor, and a new one uses UCX") {
    withService { (_, service) =>
      val allocation = Seq(
        "enabled" -> "true",
        "initialExecutors" -> "2",
        "minExecutors" -> "1",
        "executorIdleTimeout" -> "5s",
        "shuffleTracking.enabled" -> "false"
      ).map { case (key, value) => s"spark.dynamicAllocation.$key" -> value }
      val cluster = fresh(new Cluster("local-cluster[2,1,1024]", service ++ allocation))

      val both = FeaturesSuite.holdTwoExecutors(cluster)
      val Seq(survivor, idler) = cluster.awaitExecutors(2)
      val shuffle = new Shuffle(cluster, Seq(survivor, idler), partitions = 3).write()
      Pinned(cluster.sc.parallelize(Seq(0), 1), survivor).cache().count()
      both.unpersist()
      Patience.until("the idle executor is released")(cluster.executors == Seq(survivor))
      assertFromService(cluster.observe(shuffle.readOn(survivor)), shuffle)

      FeaturesSuite.holdTwoExecutors(cluster)
      val newcomer = cluster.awaitExecutors(2).last
      val run = cluster.observe(shuffle.readOn(newcomer))
      assertRight(run.result, shuffle)
      assert(run.mapTasks == 0 && run.counted(FALLBACKS) == 0)
      assert(run.counted(UCX_BYTES_READ) > 0 && run.counted(NETTY_BYTES_READ) > 0)
    }
  }

  test("with push-based shuffle, merged blocks take Spark's path and the others UCX") {
    withService { (port, service) =>
      val push = Seq(
        "spark.testing" -> "true", // Or it stays off outside YARN.
        "spark.serializer" -> "org.apache.spark.serializer.KryoSerializer",
        "spark.shuffle.push.enabled" -> "true",
        "spark.shuffle.push.maxBlockSizeToPush" -> "16k",
        "spark.shuffle.push.minShuffleSizeToWait" -> "0",
        "spark.shuffle.push.finalize.timeout" -> "3s"
      )
      // Pushing makes executors of one host read each other's files, so these two names differ.
      val hosts =
        new SparkInternals.Standalone(Seq("127.0.0.1", "localhost"), Cluster.newDirectory())
      try {
        val cluster = fresh(new Cluster(hosts.url, service ++ push))
        cluster.awaitExecutors(2)
        val run = cluster.observe(FeaturesSuite.smallAndLargeBlocks(cluster, port))
        val exact = run.result == (0 until 80000)
        assert(exact && run.failures.isEmpty)
        assert(run.read(m => m.localMergedBlocksFetched + m.remoteMergedBlocksFetched) > 0)
        assert(run.counted(UCX_BYTES_READ) > 0 && run.counted(FALLBACKS) == 0)
        assert(run.counted(NETTY_BYTES_READ) == run.read(_.remoteMergedBytesRead))

        val frames = new SqlShuffle(cluster, cluster.executors, maps = 4, rowsPerBlock = 500)
        SparkInternals.mergeAt(frames.rows, "127.0.0.1", port)
        val merged = cluster.observe(frames.readOn(cluster.executors.head))
        assertRight(merged.result, frames)
        assert(merged.failures.isEmpty && frames.framed == Set(true))
        assert(merged.read(m => m.localMergedBlocksFetched + m.remoteMergedBlocksFetched) > 0)
        assert(merged.read(m => m.corruptMergedBlockChunks + m.mergedFetchFallbackCount) == 0)
      } finally {
        stopCluster()
        hosts.close()
      }
    }
  }

  test("a decommissioned executor's blocks migrate, and their new holder serves them over UCX") {
    val cluster = fresh(Cluster.of(2, 1, Monitors.On ++ FeaturesSuite.Decommissioning: _*))
    val Seq(leaver, heir) = cluster.executors
    val shuffle = new Shuffle(cluster, Seq(leaver), maps = 3, partitions = 2)
    assertAllOverUcx(cluster.observe(shuffle.readOn(heir)))
    val frames = new SqlShuffle(cluster, Seq(leaver)).writeFrames()

    assert(SparkInternals.decommission(cluster.sc, leaver))
    Patience.until("it has left")(!cluster.executors.contains(leaver))
    assert(SparkInternals.mapOutputs(shuffle.id).map(_._1) == Seq(heir, heir, heir))

    val reader = cluster.awaitExecutors(2).last
    Seq[NumberedShuffle](shuffle, frames).foreach { moved =>
      val run = cluster.observe(moved.readOn(reader))
      assertRight(run.result, moved)
      assertAllOverUcx(run)
      assert(run.mapTasks == 0)
    }
    assert(Monitors.served(cluster).row(leaver)(2) == "decommissioned")
    assert(Monitors.prometheus(cluster)("executors_lost") == 0)
  }

  test("blocks in decommissioning's fallback storage take Spark's path") {
    val storage = Cluster.newDirectory()
    val settings = FeaturesSuite.Decommissioning :+
      ("spark.storage.decommission.fallbackStorage.path" -> s"$storage/")
    val cluster = fresh(Cluster.of(1, 1, settings: _*))
    val Seq(leaver) = cluster.executors
    val shuffle = new Shuffle(cluster, Seq(leaver), maps = 3, partitions = 2).write()
    val frames = new SqlShuffle(cluster, Seq(leaver)).writeFrames()

    assert(SparkInternals.decommission(cluster.sc, leaver))
    Patience.until("it has left")(!cluster.executors.contains(leaver))
    assert(SparkInternals.mapOutputs(shuffle.id).map(_._1).toSet == Set("fallback"))

    val reader = cluster.awaitExecutors(1).last
    Seq[NumberedShuffle](shuffle, frames).foreach { moved =>
      val run = cluster.observe(moved.readOn(reader))
      assertRight(run.result, moved)
      assert(run.mapTasks == 0 && run.failures.isEmpty && run.counted(FALLBACKS) == 0)
    }
  }
}

private object FeaturesSuite {

  val Decommissioning: Seq[(String, String)] = Seq(
    "spark.decommission.enabled" -> "true",
    "spark.storage.decommission.enabled" -> "true",
    "spark.storage.decommission.shuffleBlocks.enabled" -> "true",
    // By default, an executor looks only twice a minute whether its blocks have all left.
    "spark.storage.decommission.replicationReattemptInterval" -> "1s"
  )

  /** Two tasks at once make Spark add an executor, and it keeps those that cache something. */
  def holdTwoExecutors(cluster: Cluster): RDD[Unit] = {
    val gate = Gate(cluster)
    val cached = cluster.sc.parallelize(1 to 2, 2).map(_ => gate.pass()).cache()
    Patience.during(cached.count()) {
      Patience.until("both tasks run")(cluster.runningTasks.size == 2)
      gate.open()
    }
    cached
  }

  /** Partition 0 has blocks that are too large to push; the other three have small ones. */
  def smallAndLargeBlocks(cluster: Cluster, mergerPort: Int): Seq[Int] = {
    val numbers = Pinned(cluster.sc.parallelize(0 until 80000, 4), cluster.executors: _*)
    val keyed = numbers.map(n => (if (n % 100 == 0) 1 + n % 3 else 0, n))
    val shuffled = keyed.partitionBy(new HashPartitioner(4))
    SparkInternals.mergeAt(shuffled, "127.0.0.1", mergerPort)
    Pinned(shuffled.values, cluster.executors: _*).collect().sorted.toSeq
  }
}
