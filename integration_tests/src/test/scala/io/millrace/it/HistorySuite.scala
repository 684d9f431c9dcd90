package io.millrace.it

import java.nio.file.{Files, Paths}

import io.millrace.it.support._
import io.millrace.metrics.Counter._
import org.apache.spark.deploy.SparkInternals.bytesToString

/** What is left of an application once it has ended. */
class HistorySuite extends SparkSuite {
  private val tag = "<img src=x onerror='document.title=1'>"
  private val logs = Cluster.newDirectory()

  private case class Ended(id: String, ours: Run[Seq[Int]], byHand: Run[Seq[Int]])

  /** Executor 1 has no UCX, and one read bypasses the manager. */
  private lazy val ended: Ended = {
    val options = Cluster.newDirectory()
    Seq(Cluster.UcxHome, s"/no/$tag").zipWithIndex.foreach { case (home, id) =>
      Files.writeString(options.resolve(s"$id"), s""""-Dspark.shuffle.ucx.home=$home"""")
    }
    val cluster = fresh(
      Cluster.of(
        2,
        1,
        Cluster.ExecutorOptions -> s"@$options/{{EXECUTOR_ID}}",
        Cluster.NoUcxHome,
        Cluster.WithFallback,
        Cluster.ucx("carrier", "ucx"),
        "spark.eventLog.enabled" -> "true",
        "spark.eventLog.dir" -> logs.toString
      )
    )
    val shuffle = new SqlShuffle(cluster, Seq("0", "1"))
    val ours = cluster.observe(shuffle.writeFrames().readOn("0"))
    val byHand = cluster.observe(shuffle.fetchByHandOn("0"))
    cluster.spark.range(9).selectExpr("-id as a").sortWithinPartitions("a").collect()
    val id = cluster.sc.applicationId
    stopCluster()
    val line = cluster.driverLog.filter(_.contains("Shuffle bytes read")).mkString
    assert(
      line.contains(s"${bytesToString(byHand.read(_.totalBytesRead))} that only Spark counted")
    )
    Ended(id, ours, byHand)
  }

  /** Spark's writer writes its one shuffle, and its one sort has too few rows for a run. */
  private def runLocally(): String = {
    val cluster = fresh(
      Cluster.local(
        Cluster.ucx("writer.enabled", "false"),
        "spark.eventLog.enabled" -> "true",
        "spark.eventLog.dir" -> logs.toString
      )
    )
    val rows = cluster.spark.range(0, 9, 1, 2).selectExpr("id % 3 as a", "-id as b")
    assert(rows.repartition(1).sortWithinPartitions("a", "b").collect().length == 9)
    val id = cluster.sc.applicationId
    stopCluster()
    id
  }

  test("with the jar, the history server shows the tab, also of a log in the first format") {
    val Ended(id, ours, byHand) = ended
    val localId = runLocally()
    Seq("sample-1", "sample-1-netty", "sample-1-loss").foreach { sample =>
      Files.copy(Paths.get("../tests/src/test/resources/event-logs", sample), logs.resolve(sample))
    }
    val server = new HistoryServer(logs, Seq(Launch.Jar))
    try {
      val page = server.open(id, "millrace")
      assert(page.row("Spark's fetcher")(2) == bytesToString(ours.read(_.remoteBytesRead)))
      assert(page.row("Local")(2) == bytesToString(ours.read(_.localBytesRead)))
      assert(page.row("PEER_WITHOUT_UCX").slice(1, 3) == Seq("2", "2"))
      assert(ours.counted(BYTES_SAVED) > ours.written(_.bytesWritten))
      assert(page.text.contains(s"Millrace ${bytesToString(ours.counted(BYTES_SAVED))} less"))
      assert(page.text.contains(s"written: ${bytesToString(ours.written(_.bytesWritten))}, where"))
      assert(page.text.contains(s"counts ${bytesToString(byHand.read(_.totalBytesRead))} more"))
      assert(page.text.contains("Left to Spark Sorts were left to Spark. They have one key"))
      assert(page.text.contains("Executor 1 cannot use UCX") && page.text.contains(tag))
      assert(!page.html.contains("<img src=\"x\"") && !page.text.contains("before the application"))
      assert(page.row("0").last == "2" && !page.text.contains("Health"))
      assert(page.html.contains(s"""href="/history/$id/millrace/""""))

      val local = server.open(localId, "millrace").text
      assert(local.contains("Millrace No shuffle bytes were saved. Spark runs in local mode"))
      assert(local.matches(".*Spark's writer ran in 2 map tasks\\. [^.]*\\S*writer.enabled .*"))
      assert(local.contains("Spark's sort ran alone 1 time. There were too few"))

      val first = server.open("app-sample-1", "millrace")
      assert(first.row("Spark's fetcher").slice(2, 4) == Seq("18.1 KiB", "2"))
      assert(first.row("PEER_WITHOUT_UCX").last.contains(tag) && first.row("0").last == "2")
      assert(Seq("Millrace 395.0 KiB less", "counts 54.3 KiB more").forall(first.text.contains))

      val netty = server.open("app-sample-1-netty", "millrace")
      assert(netty.text.contains("Millrace 48.8 MiB less") && netty.html.contains("verdict good"))
      assert(netty.row("Netty carrier").slice(1, 4) == Seq("50.0%", "11.7 MiB", "40"))
      assert(netty.row("0").mkString("|") == "0|127.0.0.1|5.8 MiB|5.8 MiB|–|20.99 ms|260.10 ms|–")
      assert(netty.text.contains("Executor 0 and 1 other do not use UCX: UCX's Java binding"))

      val loss = Browser.Page(server.get("app-sample-1-loss", "millrace"))
      assert(loss.row("0")(2) == "lost" && loss.html.contains("verdict quiet"))
      assert(Seq("was lost, which caused 1 fallback", "in 10 map tasks").forall(loss.text.contains))
      assert(!server.log.exists(_.contains("no Millrace tab")))
    } finally server.close()
  }

  test("without the jar, the history server opens the log") {
    val id = ended.id
    val server = new HistoryServer(logs)
    try {
      val page = server.open(id, "jobs")
      assert(page.text.contains("Completed Jobs") && !page.html.contains("/millrace/"))
      assert(server.log.exists(_.contains("io.millrace.spark.history.MillraceSummary")))
    } finally server.close()
  }
}
