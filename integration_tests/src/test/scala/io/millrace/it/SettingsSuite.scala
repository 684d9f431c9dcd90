package io.millrace.it

import io.millrace.it.support._
import io.millrace.it.support.Cluster.{ucx, WithFallback}
import io.millrace.metrics.Counter._
import io.millrace.spark.compat.SparkSettings
import org.apache.spark.deploy.SparkInternals.isAtLeast
import org.apache.spark.{SparkConf, SparkException}

/** Settings that are wrong, and settings of Spark's that rule UCX out. */
class SettingsSuite extends SparkSuite {
  private val authentication =
    Seq("spark.authenticate" -> "true", "spark.authenticate.secret" -> "for the tests only")
  private val trusted = authentication :+ ucx("trustedNetwork", true)

  private def readAcross(cluster: Cluster): Run[Seq[Int]] = {
    val Seq(writer, reader) = cluster.executors
    val shuffle = new Shuffle(cluster, Seq(writer), partitions = 3)
    val run = cluster.observe(shuffle.readOn(reader))
    assertRight(run.result, shuffle)
    run
  }

  test("a bad value is refused at the start, with the key, the value and what is allowed") {
    val thrown = intercept[Exception](fresh(Cluster.local(ucx("memory", "lots"))))
    val message = Option(thrown.getCause).getOrElse(thrown).getMessage
    assert(message.startsWith("spark.shuffle.ucx.memory=lots is not allowed: use "))
  }

  test("an unknown key gets one warning, with the nearest real one") {
    val said = warnings(fresh(Cluster.local(ucx("windowSise", "1m"))).driverLog)
    assert(said.size == 1 && said.head.endsWith("Did you mean spark.shuffle.ucx.windowSize?"))
  }

  test("Spark's own settings are trimmed and expanded, as Spark does") {
    val variable = "$" + "{spark.own.%s}"
    val cluster = fresh(
      Cluster.of(
        1,
        1,
        "spark.own.flag" -> "false",
        "spark.own.codec" -> "zstd",
        "spark.authenticate" -> "false ",
        "spark.shuffle.useOldFetchProtocol" -> variable.format("flag"),
        "spark.io.compression.codec" -> variable.format("codec")
      )
    )
    val rows = cluster.spark.range(0, 100000, 1, 2).repartition(2)
    val run = cluster.observe(rows.selectExpr("sum(id)").head().getLong(0))
    assert(run.result == 99999L * 100000 / 2)
    assert(run.counted(BYTES_SAVED) > 0)
  }

  private def allLogs(cluster: Cluster) =
    cluster.driverLog ++ cluster.executors.flatMap(cluster.log)

  private def assertNoUcx(cluster: Cluster, ports: Int): Unit =
    cluster.executors.map(cluster.process).foreach { process =>
      assert(process.listeningPorts == ports)
      assert(!process.files.exists(_.contains("libucp")))
    }

  Seq(
    ("spark.network.crypto.enabled", trusted),
    ("spark.authenticate.enableSaslEncryption", trusted)
  ).foreach { case (key, others) =>
    test(s"under $key no UCX port opens, and the Netty carrier serves with no warning") {
      val cluster = fresh(Cluster.of(2, 1, others :+ (key -> "true") :+ WithFallback: _*))
      assertAllOverTheNettyCarrier(readAcross(cluster))
      assertNoUcx(cluster, ports = 2)
      assert(warnings(allLogs(cluster)).isEmpty)
      assert(cluster.driverLog.exists(_.endsWith(s"$key is on, and UCX has no encryption.")))
    }
  }

  // Spark 4 has TLS of its own, which EncryptionSuite turns on.
  ("spark.ssl.internode.enabled" +: Seq("spark.ssl.rpc.enabled").filterNot(_ => isAtLeast(4, 0)))
    .foreach { key =>
      test(s"under $key, a vendor's TLS, Spark's fetcher feeds our decoder, with no warning") {
        val cluster = fresh(Cluster.of(2, 1, key -> "true", WithFallback))
        val run = readAcross(cluster)
        assertAllBySparksFetcher(run)
        assertNoUcx(cluster, ports = 1)
        assert(run.counted(FALLBACKS) == 0 && warnings(allLogs(cluster)).isEmpty)

        val shuffle = new Shuffle(cluster, Seq("0"), rowsPerBlock = 600).write()
        Damage.flip(shuffle.dataFile(1), 30, 1)
        val damaged = cluster.observe(shuffle.readOn("1"))
        assertRight(damaged.result, shuffle)
        assert(damaged.counted(BLOCKS_READ_AGAIN) == 1)
        assert(damaged.fetchFailures.map(_.message.contains("DISK_ISSUE")) == Seq(true))
      }
    }

  test("under spark.authenticate, a trusted network has UCX") {
    val cluster = fresh(Cluster.of(2, 1, trusted: _*))
    assertAllOverUcx(readAcross(cluster))
    cluster.executors.map(cluster.process).foreach { process =>
      assert(process.listeningPorts > 1 && process.files.exists(_.contains("libucp")))
    }
  }

  test("the heartbeat timeout is read as Spark reads it") {
    def seconds(settings: (String, String)*) =
      SparkSettings.heartbeatTimeout(new SparkConf(false).setAll(settings)).getSeconds
    val network = "spark.network.timeout" -> " 600 "
    assert(seconds() == 120 && seconds(network) == 600)
    assert(seconds(network, "spark.storage.blockManagerHeartbeatTimeoutMs" -> "5000") == 5)
  }

  test("the old fetch protocol is left to Spark's own reader") {
    val key = "spark.shuffle.useOldFetchProtocol"
    val cluster = fresh(Cluster.local(key -> "true", WithFallback))
    val shuffle = new Shuffle(cluster, Nil)
    assertRight(shuffle.readOn("driver"), shuffle)
    assert(Cluster.manager.metrics.get(LOCAL_BYTES_READ) == 0)
  }

  Seq(
    ("UCX is missing", Seq(ucx("home", "/nonexistent")), "/nonexistent"),
    ("authentication is on", authentication, "spark.authenticate is on")
  ).foreach { case (situation, settings, cause) =>
    test(s"with fallback off, a job fails with the cause when $situation") {
      val cluster = fresh(Cluster.of(2, 1, settings: _*))
      val message = intercept[SparkException](readAcross(cluster)).getMessage
      assert(message.contains("fallback.enabled is false") && message.contains(cause))
    }
  }
}
