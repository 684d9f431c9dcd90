package io.millrace.it

import java.util.{Collections, Map => JavaMap}

import scala.collection.mutable.ListBuffer

import io.millrace.config.Settings
import io.millrace.loop.Clock
import io.millrace.membership.Registry
import io.millrace.metrics.Counter
import io.millrace.spark.history.{MillraceSummary, StoredSummary, SummaryWriter}
import io.millrace.spark.report.{Ledger, Omission, Report}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.scheduler._
import org.scalatest.funsuite.AnyFunSuite

/** The summaries stay a small part of any event log. */
class SummarySuite extends AnyFunSuite {
  private final class Writing {
    val registry = new Registry(Settings.defaults, Clock.SYSTEM)
    val ledger = new Ledger(
      registry,
      () => Report.EMPTY,
      () => java.util.Optional.empty(),
      java.time.Duration.ZERO
    )
    val written: ListBuffer[StoredSummary] = ListBuffer.empty
    private val logger = new SparkListener {
      override def onOtherEvent(event: SparkListenerEvent): Unit =
        written += StoredSummary.of(event.asInstanceOf[MillraceSummary])
    }
    val writer = new SummaryWriter(logger, ledger, false, false)
  }

  test("of 5,000 executors, all count, and those that fell back are listed first") {
    val writing = new Writing
    (0 until 5000).foreach { id =>
      val counters = new java.util.HashMap[Counter, java.lang.Long]
      Counter.values.foreach(counters.put(_, 1000000000000L + id))
      counters.put(Counter.FALLBACKS, if (id == 7) 1L else 0L)
      val report = new Report(
        counters,
        JavaMap.of(),
        JavaMap.of(),
        Collections.emptySet[String],
        JavaMap.of(),
        JavaMap.of(),
        Collections.emptyList[Omission]
      )
      writing.ledger.accept(s"$id", s"host-$id", report)
    }
    writing.writer.onApplicationEnd(SparkListenerApplicationEnd(0L))

    val summary = writing.written.head
    assert(SparkInternals.logLine(summary.toEvent).length < 100000)
    assert(summary.executors.get(0).id == "7" && summary.executorsLeftOut == 4950)
    assert(summary.total.metrics.get("ucx_bytes_read") == 5000000000000000L + 4999 * 2500)
  }

  test("a day of a job each second leaves about two an hour") {
    val writing = new Writing
    (0 until 86400).foreach(n =>
      writing.writer.onJobEnd(SparkListenerJobEnd(n, n * 1000L, JobSucceeded))
    )
    assert(writing.written.size == 55 && writing.written.forall(!_.complete))
  }
}
