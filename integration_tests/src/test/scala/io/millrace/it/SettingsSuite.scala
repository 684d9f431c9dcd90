package io.millrace.it

import io.millrace.it.support._
import io.millrace.it.support.Cluster.{ucx, WithFallback}
import io.millrace.metrics.Counter.LOCAL_BYTES_READ
import org.apache.spark.SparkException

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

  Seq(
    ("spark.network.crypto.enabled", trusted, "Turn it off"),
    ("spark.authenticate.enableSaslEncryption", trusted, "Turn it off"),
    ("spark.ssl.rpc.enabled", Nil, "Turn it off"),
    ("spark.authenticate", authentication, "spark.shuffle.ucx.trustedNetwork=true")
  ).foreach { case (key, others, cure) =>
    test(s"under $key no UCX port opens, and the job runs over Netty with one warning") {
      val cluster = fresh(Cluster.of(2, 1, others :+ (key -> "true") :+ WithFallback: _*))
      assertAllOverNetty(readAcross(cluster))
      cluster.executors.map(cluster.process).foreach { process =>
        assert(process.listeningPorts == 1, "the block manager's port alone")
        assert(!process.files.exists(_.contains("libucp")))
      }
      val said = warnings(cluster.driverLog ++ cluster.executors.flatMap(cluster.log))
      assert(said.size == 1 && said.head.contains(s"$key is on") && said.head.contains(cure))
    }
  }

  test("under spark.authenticate, a trusted network has UCX") {
    val cluster = fresh(Cluster.of(2, 1, trusted: _*))
    assertAllOverUcx(readAcross(cluster))
    cluster.executors.map(cluster.process).foreach { process =>
      assert(process.listeningPorts > 1 && process.files.exists(_.contains("libucp")))
    }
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
