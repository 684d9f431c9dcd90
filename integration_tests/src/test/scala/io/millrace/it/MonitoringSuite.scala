package io.millrace.it

import java.nio.file.Files
import java.util.{Collections, Map => JavaMap}

import io.millrace.it.support._
import io.millrace.it.support.Monitors.served
import io.millrace.metrics.Counter
import io.millrace.metrics.Counter._
import io.millrace.spark.metrics.Metric
import io.millrace.spark.report.{Fallbacks, Omission, Report}
import io.millrace.wire.Cause
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.deploy.SparkInternals.bytesToString
import org.scalatest.CancelAfterFailure
import org.scalatest.concurrent.Eventually
import org.scalatest.time.{Millis, Seconds, Span}

/**
 * What an operator sees. The first tests follow one application, in which executor 2 has no UCX.
 */
class MonitoringSuite extends SparkSuite with Eventually with CancelAfterFailure {
  implicit override val patienceConfig: PatienceConfig =
    PatienceConfig(Span(60, Seconds), Span(200, Millis))

  private val tag = "<img src=x onerror='document.title=1'>"

  private val application = new Shared({
    val options = Cluster.newDirectory()
    Seq(Cluster.UcxHome, Cluster.UcxHome, s"/no/$tag").zipWithIndex.foreach { case (home, id) =>
      Files.writeString(options.resolve(s"$id"), s""""-Dspark.shuffle.ucx.home=$home"""")
    }
    val settings = Monitors.On ++ Seq(
      Cluster.ExecutorOptions -> s"@$options/{{EXECUTOR_ID}}",
      Cluster.NoUcxHome,
      Cluster.WithFallback,
      Cluster.ucx("carrier", "ucx"), // Or nothing would fall back.
      Cluster.ucx("suspectAfter", "1s"),
      Cluster.ucx("deadAfter", "3s"),
      "spark.acls.enable" -> "true"
    )
    Cluster.of(3, 1, settings: _*)
  })

  private val logs = Cluster.newDirectory()

  private val authenticated = new Shared({
    val settings = Monitors.On ++ Seq(
      "spark.authenticate" -> "true",
      "spark.authenticate.secret" -> "for the tests",
      "spark.shuffle.io.maxRetries" -> "0",
      "spark.eventLog.enabled" -> "true",
      "spark.eventLog.dir" -> logs.toString,
      Cluster.ucx("suspectAfter", "2s"),
      Cluster.ucx("deadAfter", "3s"),
      Cluster.WithFallback
    )
    Cluster.of(2, 1, settings: _*)
  })

  private def read(cluster: Cluster, writers: Seq[String], reader: String): Run[Seq[Int]] = {
    val shuffle = new Shuffle(cluster, writers, maps = 6, partitions = 4)
    val run = cluster.observe(shuffle.readOn(reader))
    assertRight(run.result, shuffle)
    run
  }

  private def inBrowser(cluster: Cluster, picture: String): Browser.Page =
    Browser.open(Monitors.url(cluster, "/millrace/"), cluster.directory.resolve(picture))

  private def total(cluster: Cluster, counter: Counter): Long =
    cluster.executors.map(cluster.counters(_)(counter)).sum

  test("before any shuffle, the tab shows which executors can use UCX, and why one cannot") {
    val cluster = application()
    eventually(assert(served(cluster).text.matches(".*cannot use UCX.*2 serving 1 no carrier.*")))
    val page = served(cluster)
    assert(page.text.contains("Millrace has read no shuffle blocks yet"))
    assert(page.text.contains("Executor 2 cannot use UCX: ") && page.text.contains(tag))
    assert(Seq("0", "1", "2").map(page.row(_)(2)) == Seq("serving", "serving", "no carrier"))
  }

  test("the tab tells no network from all UCX, and that from a fallback") {
    val cluster = application()
    read(cluster, Seq("0"), "0")
    eventually(assert(served(cluster).text.contains("Nothing had to cross the network")))
    assertAllOverUcx(read(cluster, Seq("1"), "0"))
    eventually(
      assert(served(cluster).text.matches(".* Nothing fell back\\. .* carried 100%.*"))
    )
    assertAllBySparksFetcher(read(cluster, Seq("2"), "0"))
    eventually(assert(served(cluster).text.matches(".* fetcher 4 times\\. .* carried 50.0%.*")))
    assert(
      served(cluster).html.contains("verdict mixed") && served(cluster).row("UCX")(1) == "33.3%"
    )
  }

  test("an executor's JMX has every metric, and agrees with Spark's own task metrics") {
    val cluster = application()
    val id = cluster.sc.applicationId
    val run = read(cluster, Seq("0", "1", "2"), "1")
    eventually {
      val jmx = cluster.on("1")(Monitors.jmx(id, "1"))
      assert(jmx.size == Metric.ofExecutor.size)
      assert(jmx("ucx_bytes_read") + jmx("netty_bytes_read") == run.read(_.remoteBytesRead))
      assert(jmx("local_bytes_read") == run.read(_.localBytesRead))
      assert(Seq("ucx", "netty", "local").map(path => jmx(s"${path}_blocks_read")) == Seq(8, 8, 8))
      assert(jmx("fallbacks") == 4 && jmx("fallbacks.peer_without_ucx") == 4)
      assert(jmx("peers_connected") == 1 && jmx("peak_received_bytes_per_second") > 0)
      assert(
        jmx("latency_p50_micros") > 0 && jmx("latency_max_micros") >= jmx("latency_p99_micros")
      )
    }
  }

  test("the driver's Prometheus endpoint and JMX have the sums") {
    val cluster = application()
    read(cluster, Seq("0", "1"), "2")
    val counters = Seq(UCX_BYTES_READ, NETTY_BYTES_READ, LOCAL_BLOCKS_READ, RENDEZVOUS_BYTES_SENT)
    val sums = counters.map(counter => counter.name.toLowerCase -> total(cluster, counter))
    assert(sums.forall(_._2 > 0))
    eventually {
      val prometheus = Monitors.prometheus(cluster)
      val jmx = Monitors.jmx(cluster.sc.applicationId, "driver")
      assert(prometheus.size == Metric.ofDriver.size && jmx.size == prometheus.size)
      sums.foreach { case (name, sum) => assert(prometheus(name) == sum && jmx(name) == sum, name) }
      assert(prometheus("fallbacks_reader_without_ucx") == 8)
      assert(prometheus("unexplained_fallbacks") == prometheus("fallbacks"))
      assert(prometheus("executors_serving") == 2 && prometheus("executors_without_ucx") == 1)
    }
  }

  test("windows are in use while a task stops reading, and come back after it") {
    val cluster = application()
    def windows = Monitors.prometheus(cluster)("fetching_windows_in_use")
    val (shuffle, gate) = (Shuffle.ofLargeBlocks(cluster, "1"), Gate(cluster))
    Patience.during(shuffle.readOn("0", Some(gate))) {
      gate.awaitTask()
      try eventually(assert(windows > 0))
      finally gate.open()
    }
    eventually(assert(windows == 0))
  }

  test("in a browser, the tab has each path, reason and executor, and markup stays text") {
    val cluster = application()
    val ucx = bytesToString(cluster.counters("0")(UCX_BYTES_READ))
    val odd = new Report(
      JavaMap.of(),
      JavaMap.of(),
      JavaMap.of(Cause.REFUSED, new Fallbacks(1, 1, s"%s\n${0x202e.toChar}$tag")),
      Collections.singleton("<b>tcp/\"lo"),
      JavaMap.of(),
      JavaMap.of(),
      Collections.emptyList[Omission]
    )
    SparkInternals.driverClient.get.report(tag, s"$tag.host", odd)
    eventually(assert(served(cluster).row(tag).nonEmpty && served(cluster).row("0")(5) == ucx))

    val page = inBrowser(cluster, "mixed")
    assert(page.row("UCX")(2) == bytesToString(total(cluster, UCX_BYTES_READ)))
    assert(page.row("Spark's fetcher")(2) == bytesToString(total(cluster, NETTY_BYTES_READ)))
    assert(page.row("PEER_WITHOUT_UCX").slice(1, 3) == Seq("8", "32"))
    val row = page.row("0")
    assert(Set("127.0.0.1", "localhost").contains(row(1)))
    assert(row.slice(2, 4) == Seq("serving", "tcp/lo") && row(5) == ucx)
    assert(row(8).endsWith("iB/s") && row(9).endsWith(" ms"))
    assert(page.row(tag).slice(1, 4) == Seq(s"$tag.host", "starting", "<b>tcp/\"lo"))
    assert(Seq("REFUSED", "READER_WITHOUT_UCX").forall(page.row(_).last.contains(tag)))
    assert(!page.html.contains("<img src=\"x\"") && !page.html.contains("<b>tcp"))
  }

  test("the tab follows the UI's access rules and a proxy's prefix") {
    val cluster = application()
    def as(user: String) = Monitors.get(cluster, s"/millrace/?doAs=$user").statusCode
    assert(as(cluster.sc.sparkUser) == 200 && as("stranger") == 403)
    Seq("/jobs/", "/millrace/").foreach { path =>
      val html = Monitors.get(cluster, path, "X-Forwarded-Context" -> "/proxy/app").body
      assert(html.contains("href=\"/proxy/app/millrace/\""))
      assert("""(href|src)="/(?!proxy/app/)""".r.findFirstIn(html).isEmpty)
    }
  }

  test("a frozen executor shows as dead, and a removed one keeps its bytes in the sums") {
    val cluster = application()
    val bytes = total(cluster, UCX_BYTES_READ)
    cluster.process("1").whileFrozen {
      eventually(assert(Monitors.prometheus(cluster)("executors_dead") == 1))
      assert(served(cluster).row("1")(2) == "dead")
      assert(served(cluster).text.contains("No heartbeat comes from executor 1 on "))
    }
    eventually(assert(served(cluster).row("1")(2) == "serving"))
    assert(cluster.sc.killExecutor("1"))
    eventually(assert(!cluster.executors.contains("1")))
    eventually(assert(Monitors.prometheus(cluster)("executors_departed") == 1))
    assert(served(cluster).row("1")(2) == "released")
    assert(Monitors.prometheus(cluster)("executors_lost") == 0)
    assert(Monitors.prometheus(cluster)("ucx_bytes_read") == bytes)
  }

  test("the driver's log ends with one line that counts the last task too") {
    val cluster = application()
    val before = Monitors.prometheus(cluster)("netty_bytes_read")
    val shuffle = new Shuffle(cluster, Seq("2"), rowsPerBlock = 1024)
    val written = cluster.observe(shuffle.write()).written(_.bytesWritten)
    shuffle.readOn("0")
    stopCluster()
    val lines = cluster.driverLog.filter(_.contains("Shuffle bytes read"))
    assert(
      lines.size == 1 && lines.head.contains(s" ${bytesToString(before + written)} by Spark's")
    )
    assert(
      lines.head.contains(s"tcp/lo; fallbacks: 1 REFUSED (%s $tag), 9 PEER_WITHOUT_UCX (Peer 2")
    )
    assert(lines.head.contains("), 8 READER_WITHOUT_UCX ("))
    assert(lines.head.endsWith(")."))
  }

  test("where a setting of Spark's rules UCX out, the tab names it and shows all to be well") {
    val cluster = authenticated()
    val run = read(cluster, Seq("0"), "1")
    assertAllOverTheNettyCarrier(run)
    eventually {
      val text = served(cluster).text
      assert(text.matches(".* Nothing fell back\\. .* carried 100%.*"))
      val page = served(cluster)
      val carried = bytesToString(run.read(_.remoteBytesRead))
      assert(page.row("Netty carrier").slice(1, 3) == Seq("100%", carried))
      assert(page.row("1")(3) == carried && page.row("0")(4) == carried)
      assert(text.contains("and 1 other do not use UCX: spark.authenticate is on"))
      assert(!Seq("cannot use", "trustedNetwork", "Turn it off").exists(text.contains))
      assert(
        !Seq("verdict bad", "verdict mixed", "\"notice").exists(served(cluster).html.contains)
      )
      val metrics = Monitors.prometheus(cluster)
      assert(Seq("received", "sent").forall(way => metrics(s"peak_${way}_bytes_per_second") > 0))
      assert(metrics("executors_serving") == 2 && metrics("executors_without_ucx") == 0)
    }
    cluster.process("1").whileFrozen {
      eventually(assert(Monitors.prometheus(cluster)("executors_dead") == 1))
      val page = served(cluster)
      assert(page.html.contains("verdict quiet") && page.text.contains("1 executor is silent"))
    }
  }

  test("a lost executor is named with its fallbacks, and fires no alert, live and in history") {
    val cluster = authenticated()
    eventually(assert(served(cluster).row("1")(2) == "serving"))
    val (shuffle, gate) = (Shuffle.ofLargeBlocks(cluster, "0"), Gate(cluster))
    val victim = cluster.process("0")
    val rows = Patience.during(shuffle.readOn("1", Some(gate))) {
      gate.awaitTask()
      victim.kill()
      gate.open()
    }
    assertRight(rows, shuffle)

    val what = "Executor 0 on (127.0.0.1|localhost) was lost, which caused 1 fallback\\."
    val verdict = "Spark lost 1 executor\\. Tasks fell back only where an executor had left"
    def assertTold(page: Browser.Page) = {
      assert(page.text.matches(s".* $verdict.* $what Spark's reason: \\w.* nothing to do\\..*"))
      assert(page.text.contains("No bytes were saved in ") && page.html.contains("verdict quiet"))
      assert(page.row("0")(2) == "lost" && page.row("1")(2) != "lost")
    }
    eventually {
      assertTold(served(cluster))
      val metrics = Monitors.prometheus(cluster)
      assert(metrics("fallbacks") == 1 && metrics("executors_lost") == 1)
      Seq("unexplained_fallbacks", "executors_dead", "protocol_errors", "handshakes_refused")
        .foreach(alert => assert(metrics(alert) == 0, alert))
    }
    val id = cluster.sc.applicationId
    assert(lastLine().matches(s".* $verdict.* $what .*"))

    val server = new HistoryServer(logs, Seq(Launch.Jar))
    try
      server.visit(id, "millrace") { window =>
        assertTold(window.page)
        assertSortsByKeyboard(window)
        assertFitsAPhone(window)
      }
    finally server.close()
  }

  private def assertSortsByKeyboard(window: BrowserWindow): Unit = {
    def first = window.evaluate("document.querySelector('.executors td').textContent").asText
    assert(first == "1")
    window.chooseByKeyboard("Executor")
    assert(first == "0")
    window.chooseByKeyboard("Executor")
    assert(first != "0")
  }

  private def assertFitsAPhone(window: BrowserWindow): Unit = {
    window.resize(390)
    val boxes =
      "[...document.querySelectorAll('#millrace td.wide')].map(td => td.getBoundingClientRect())"
    assert(window.evaluate(s"$boxes.length").asInt >= 3)
    assert(window.evaluate(s"Math.min(...$boxes.map(box => box.width))").asInt >= 300)
    assert(window.evaluate("document.getElementById('millrace').scrollWidth").asInt <= 390)
  }
}
