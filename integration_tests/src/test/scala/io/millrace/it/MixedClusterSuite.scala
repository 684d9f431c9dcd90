package io.millrace.it

import java.nio.file.Files

import io.millrace.it.support._

/** Executor 0 has no UCX, 1 has UCX 1.18, and 2 and 3 have UCX 1.22. */
class MixedClusterSuite extends SparkSuite {
  private val mixed = new Shared({
    val newest = Cluster.condaUcx("1.22")
    val options = Cluster.newDirectory()
    Seq("/nonexistent", Cluster.condaUcx("1.18"), newest, newest).zipWithIndex.foreach {
      case (home, id) =>
        Files.writeString(options.resolve(s"$id"), s""""-Dspark.shuffle.ucx.home=$home"""")
    }
    val ownOptions = Cluster.ExecutorOptions -> s"@$options/{{EXECUTOR_ID}}"
    Cluster.of(4, 1, ownOptions, Cluster.NoUcxHome, Cluster.WithFallback)
  })

  private def read(writers: Seq[String], reader: String): Run[Seq[Int]] = {
    val shuffle = new Shuffle(mixed(), writers, maps = 4, partitions = 3, rowsPerBlock = 4)
    val run = mixed().observe(shuffle.readOn(reader))
    assertRight(run.result, shuffle)
    run
  }

  test("executors that match use UCX, both ways") {
    assertAllOverUcx(read(Seq("2"), "3"))
    assertAllOverUcx(read(Seq("3"), "2"))
  }

  test(
    "an executor without UCX uses the Netty carrier both ways, and it and the driver say why once"
  ) {
    assertAllOverTheNettyCarrier(read(Seq("0"), "3"))
    assertAllOverTheNettyCarrier(read(Seq("3"), "0"))
    Seq(mixed().log("0"), mixed().driverLog).map(warnings).foreach { said =>
      assert(said.size == 1)
      assert(said.head.contains("Executor 0 cannot use UCX") && said.head.contains("/nonexistent"))
    }
    assert(warnings(mixed().log("3")).isEmpty)
  }

  test("column frames cross the Netty carrier, to and from an executor without UCX") {
    Seq("0" -> "3", "3" -> "0").foreach { case (writer, reader) =>
      val frames = new SqlShuffle(mixed(), Seq(writer)).writeFrames()
      val run = mixed().observe(frames.readOn(reader))
      assertRight(run.result, frames)
      assertAllOverTheNettyCarrier(run)
    }
  }

  test("a pair with different versions uses the Netty carrier, and one warning names both") {
    assertAllOverTheNettyCarrier(read(Seq("1"), "2"))
    assertAllOverTheNettyCarrier(read(Seq("2"), "1"))
    val said = warnings(mixed().log("2"))
    assert(said.size == 1 && said.head.contains("1.18") && said.head.contains("1.22"))
  }

  test("one task reads by disk, UCX and the Netty carrier together") {
    import io.millrace.metrics.Counter._
    val run = read(Seq("0", "1", "2", "3"), "2")
    val paths = Seq(LOCAL_BYTES_READ, UCX_BYTES_READ, NETTY_CARRIER_BYTES_READ).map(run.counted)
    assert(run.failures.isEmpty && paths.forall(_ > 0))
    assert(paths.sum == run.written(_.bytesWritten))
  }
}
