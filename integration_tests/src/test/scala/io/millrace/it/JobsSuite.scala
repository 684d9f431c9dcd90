package io.millrace.it

import scala.util.Properties

import io.millrace.carrier.ucx.Ucx
import io.millrace.it.support._
import io.millrace.it.support.Cluster.ucx
import io.millrace.metrics.Counter
import org.apache.commons.lang3.reflect.MethodUtils
import org.apache.spark.HashPartitioner

/**
 * Jobs give stock Spark's answers and task metrics, with fallback off. In local mode, where stock
 * Spark's order repeats, they give that too.
 */
class JobsSuite extends SparkSuite {
  private var stock = Map.empty[String, Run[Seq[String]]]

  override def beforeAll(): Unit = {
    val cluster = fresh(Cluster.local(Cluster.Stock))
    stock = Jobs.all.map { case (name, job) => name -> cluster.observe(job(cluster)) }
  }

  private def runLikeStock(cluster: Cluster, name: String): Run[Seq[String]] = {
    val run = cluster.observe(Jobs.all(name)(cluster))
    val expected = stock(name)
    // Between executors, the order of blocks differs from run to run.
    val sameAnswer =
      if (cluster.sc.isLocal && !name.contains("split") || Jobs.sorting(name))
        run.result == expected.result
      else run.result.sorted == expected.result.sorted
    assert(expected.result.nonEmpty && sameAnswer, name)
    assert(run.read(_.recordsRead) == expected.read(_.recordsRead), name)
    if (!name.contains("split")) {
      // Splitting reads the other side's blocks many times, and follows their compressed sizes.
      assert(run.read(_.totalBytesRead) == run.written(_.bytesWritten), name)
    }
    run
  }

  private val default = new Shared(Cluster.of(2, 1))

  // Right answers would not show that this Spark's serializer went unrecognised. It must come first.
  test("SQL rows, and no others, go through Millrace's own encoder and decoder") {
    val cluster = default()
    val ours = Set("io.millrace.spark.write.SqlRowEncoder", "io.millrace.spark.read.SqlRows")
    def used = cluster.executors.flatMap(cluster.on(_)(ours.filter(JobsSuite.isLoaded))).toSet
    runLikeStock(cluster, "groupByKey of objects")
    assert(used.isEmpty)
    runLikeStock(cluster, "an SQL sort")
    assert(used == ours)
  }

  Jobs.all.keys.foreach { name =>
    test(s"$name: stock Spark's answer and metrics, over UCX") {
      val run = runLikeStock(default(), name)
      assert(run.read(_.totalBlocksFetched) == stock(name).read(_.totalBlocksFetched))
      assert(run.counted(Counter.LOCAL_BYTES_READ) == run.read(_.localBytesRead))
      assertAllOverUcx(run)
    }
  }

  test("the executors run the UCX that was asked for") {
    val cluster = default()
    val home = Cluster.UcxHome
    // It throws if the process has loaded another.
    val versions = cluster.executors.map(cluster.on(_)(Ucx.get().load(home))).distinct
    assert(versions.size == 1)
    val java = cluster.on(cluster.executors.head)(Runtime.version.feature)
    info(
      s"Versions: ${cluster.sc.version} ${Properties.versionNumberString} ${versions.head} $java"
    )
  }

  test("a shuffle with no rows at all reads nothing") {
    val cluster = default()
    val empty = cluster.sc.parallelize(Seq.empty[(Int, Int)], 4).reduceByKey(_ + _, 3)
    val run = cluster.observe(empty.count())
    assert(run.result == 0 && run.mapTasks == 4 && run.read(_.totalBlocksFetched) == 0)
  }

  test("an executor's own blocks come first, in map order") {
    val cluster = default()
    val Seq(reader, other) = cluster.executors
    val maps = Pinned(cluster.sc.parallelize(0 until 8, 8), other, reader).map(n => (0, n))
    val order = Pinned(maps.partitionBy(new HashPartitioner(1)).values, reader).collect()
    assert(order.toSeq == Seq(1, 3, 5, 7, 0, 2, 4, 6))
  }

  test("the pools end full, nothing was warned of, and the driver sums up") {
    val cluster = default()
    runLikeStock(cluster, "sortByKey")
    awaitFullPools(cluster)
    assert(warnings(cluster.executors.flatMap(cluster.log) ++ cluster.driverLog).isEmpty)
    stopCluster()
    val summary = cluster.driverLog.filter(_.contains("Shuffle bytes read"))
    assert(summary.size == 1)
    assert(summary.head.contains("iB over UCX, 0.0 B over the Netty carrier, 0.0 B by"))
    assert(summary.head.endsWith("UCX transport: tcp/lo; fallbacks: none."))
  }

  test("with default settings, each job has stock Spark's answer over the Netty carrier") {
    val cluster = fresh(Cluster.of(2, 1, Cluster.DefaultCarriers: _*))
    Jobs.all.keys.foreach(name => assertAllOverTheNettyCarrier(runLikeStock(cluster, name)))
    awaitFullPools(cluster)
  }

  private val kryo = "spark.serializer" -> "org.apache.spark.serializer.KryoSerializer"
  private def codec(name: String) = "spark.io.compression.codec" -> name

  Seq(
    "zstd, Kryo and forced rendezvous" -> Seq(codec("zstd"), kryo, ucx("forceRendezvous", true)),
    "snappy, checked early for corruption" ->
      Seq(codec("snappy"), "spark.shuffle.detectCorrupt.useExtraMemory" -> "true"),
    "lzf, and no checksums" -> Seq(codec("lzf"), "spark.shuffle.checksum.enabled" -> "false"),
    "no compression" -> Seq("spark.shuffle.compress" -> "false"),
    "IO encryption" -> Seq("spark.io.encryption.enabled" -> "true")
  ).foreach { case (variant, settings) =>
    test(s"$variant: stock Spark's answers, over UCX", Slow) {
      val cluster = fresh(Cluster.of(2, 1, settings: _*))
      Jobs.bySerializer.keys.foreach(name => assertAllOverUcx(runLikeStock(cluster, name)))
    }
  }

  test("shared memory: stock Spark's answers, over UCX", Slow) {
    val cluster = fresh(Cluster.of(2, 1, ucx("sharedMemory", true)))
    Jobs.bySerializer.keys.foreach(name => assertAllOverUcx(runLikeStock(cluster, name)))
    val used = cluster.executors.flatMap(cluster.on(_)(Cluster.manager.metrics.transports.toArray))
    assert(used.nonEmpty && used.forall(_.toString.endsWith("/memory")))
  }

  test("executors of one host read each other's files, unless told not to", Slow) {
    val cluster = fresh(Cluster.of(2, 1, "spark.shuffle.readHostLocalDisk" -> "true", kryo))
    Jobs.bySerializer.keys.foreach { name =>
      val run = runLikeStock(cluster, name)
      val sameHost = run.counted(Counter.SAME_HOST_BYTES_READ)
      assert(sameHost > 0 && run.read(_.remoteBytesRead) == 0)
      assert(sameHost + run.counted(Counter.LOCAL_BYTES_READ) == run.read(_.localBytesRead))
    }
  }

  test("local mode gives stock Spark's answers, order and metrics, and needs no UCX") {
    val cluster = fresh(Cluster.local(ucx("home", "/nonexistent")))
    Jobs.all.keys.foreach { name =>
      val run = runLikeStock(cluster, name)
      assert(run.read(_.localBlocksFetched) == stock(name).read(_.localBlocksFetched), name)
    }
    assert(Cluster.manager.metrics.get(Counter.LOCAL_BYTES_READ) > 0)
    assert(warnings(cluster.driverLog).isEmpty)
  }
}

private object JobsSuite {
  def isLoaded(name: String): Boolean = {
    val loader = Cluster.manager.getClass.getClassLoader
    MethodUtils.invokeMethod(loader, true, "findLoadedClass", name) != null
  }
}
