package io.millrace.it

import io.millrace.it.support._
import org.scalatest.DoNotDiscover
import org.scalatest.time.{Minutes, Span}

/** One job for `ci/rdma`, which names the port. */
@DoNotDiscover
class RdmaSuite extends SparkSuite {
  override protected def hangLimit: Span = Span(20, Minutes)

  test("default settings choose UCX on verbs, with no TCP port, unless its version is 1.13") {
    val port = sys.env("MILLRACE_TEST_RDMA")
    // An emulated executor pauses for longer than the defaults allow.
    val patient = Seq("timeout" -> "2min", "suspectAfter" -> "1min", "deadAfter" -> "2min")
    val settings = Cluster.DefaultCarriers ++ patient.map { case (k, v) => Cluster.ucx(k, v) }
    // On a host with several cards, only the one that was named is used.
    val cluster =
      fresh(Cluster.of(2, 1, settings :+ ("spark.executorEnv.UCX_NET_DEVICES" -> port): _*))
    val shuffle = new Shuffle(cluster, Seq("0"), partitions = 3)

    val run = cluster.observe(shuffle.readOn("1"))

    assertRight(run.result, shuffle)
    val used = cluster.on("1")(String.join(",", Cluster.manager.metrics.transports))
    info(s"UCX reports '$used'")
    if (warnings(cluster.log("1")).exists(_.contains("UCX 1.13 may abort"))) {
      assertAllOverTheNettyCarrier(run)
    } else {
      assertAllOverUcx(run)
      assert(used.matches(s"rc_\\w+/$port"))
    }
    assert(cluster.executors.map(cluster.process(_).listeningPorts) == Seq(2, 2))
  }
}
