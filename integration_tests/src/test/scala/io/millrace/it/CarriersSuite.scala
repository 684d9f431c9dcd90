package io.millrace.it

import io.millrace.it.support._
import io.millrace.it.support.Cluster.WithFallback
import io.millrace.metrics.Counter._

/** Which carrier a job's blocks take with the default settings, and one's taking over. */
class CarriersSuite extends SparkSuite {
  private val shared = new Shared(Cluster.of(2, 1, WithFallback))

  private def read(shuffle: NumberedShuffle): Run[Seq[Int]] = {
    val run = shared().observe(shuffle.readOn("1"))
    assertRight(run.result, shuffle)
    run
  }

  test("over TCP, small blocks take UCX, and large ones leave their files by the Netty carrier") {
    val large = Shuffle.ofLargeBlocks(shared(), "0")
    // Until it has connected, UCX stands in.
    Patience.until("the Netty carrier is up")(read(large).counted(NETTY_CARRIER_BYTES_READ) > 0)
    val run = read(large)
    assertAllOverTheNettyCarrier(run)
    assert(run.counted(SENDFILE_BYTES_SENT) > run.read(_.remoteBytesRead) * 0.99)
    assertAllOverUcx(read(new Shuffle(shared(), Seq("0"), maps = 20, rowsPerBlock = 4)))
    assert(shared().executors.map(shared().log).flatMap(warnings).isEmpty)
    awaitFullPools(shared())
  }

  test("UCX goes on inside a block when the Netty carrier is lost, and one warning says so") {
    val cluster = shared()
    val shuffle = new Shuffle(cluster, Seq("0"), maps = 1, rowsPerBlock = 48 * 1024).write()
    val gate = Gate(cluster)
    val run = cluster.observe(Patience.during(shuffle.readOn("1", Some(gate))) {
      gate.awaitTask()
      try cluster.on("0")(CarriersSuite.closeTheNettyCarrier())
      finally gate.open()
    })
    assertRight(run.result, shuffle)
    val carried = Seq(UCX_BYTES_READ, NETTY_CARRIER_BYTES_READ).map(run.counted)
    assert(run.failures.isEmpty && carried.forall(_ > 0))
    assert(carried.sum == run.read(_.remoteBytesRead) && run.counted(CARRIER_CHANGES) == 1)
    read(shuffle)
    val said = warnings(cluster.log("1"))
    assert(said.size == 1 && said.head.contains("by the other carrier"))
    awaitFullPools(cluster)
  }

  test("a user's codec may read its blocks on a thread of its own") {
    val codec = "spark.io.compression.codec" -> classOf[ReadAheadCodec].getName
    val cluster = fresh(Cluster.of(2, 1, WithFallback, Cluster.ucx("carrier", "netty"), codec))
    val shuffle = new Shuffle(cluster, Seq("0", "1"), rowsPerBlock = 2048)
    val run = cluster.observe(shuffle.readOn("1"))
    assertRight(run.result, shuffle)
    assertAllOverTheNettyCarrier(run)
  }
}

private object CarriersSuite {
  def closeTheNettyCarrier(): Unit =
    Seq("additions", "executor", "started")
      .foldLeft[AnyRef](Cluster.manager) { (owner, name) =>
        val field = owner.getClass.getDeclaredField(name)
        field.setAccessible(true)
        field.get(owner) match {
          case some: java.util.Optional[_] => some.get.asInstanceOf[AnyRef]
          case plain => plain
        }
      }
      .asInstanceOf[AutoCloseable]
      .close()
}
