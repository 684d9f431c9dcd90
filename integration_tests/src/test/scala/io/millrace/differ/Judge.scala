package io.millrace.differ

import io.millrace.differ.Outcome._
import io.millrace.differ.Verdict._

/** Compares two outcomes of a case. It runs nothing. */
object Judge {
  def apply(testCase: Case, stock: Outcome, millrace: Outcome): Verdict = (stock, millrace) match {
    case (_, Lost(cause)) => Differs(HangOrCrash, s"Millrace: $cause")
    case (Lost(cause), _) => Differs(HangOrCrash, s"Stock Spark: $cause")
    case (expected: Failed, actual: Failed) =>
      if (failAlike(testCase, expected, actual)) BothFail(expected.cause)
      else if (expected.outOfMemory) Allowed(StockOutOfMemory)
      else Differs(OtherFailure, bothSides(expected.cause, actual.cause))
    case (Failed(_, true), _) => Allowed(StockOutOfMemory)
    case (Failed(cause, _), _) => Differs(OnlyStockFails, cause)
    case (expected: Finished, Failed(cause, _)) =>
      // Only when it merges spills does Spark's sorter pass over a partition that does not exist.
      if (expected.spilled && refusesPartition(testCase, cause)) Allowed(StockLosesRows)
      else Differs(OnlyMillraceFails, cause)
    case (expected: Finished, actual: Finished) =>
      records(testCase, expected.records, actual.records)
        .orElse(metrics(testCase, expected, actual))
        .orElse(SizeJudge(testCase, expected, actual))
        .getOrElse(Same)
  }

  /** Stock Spark stumbles over a partition that does not exist, in one of several places. */
  private def failAlike(testCase: Case, stock: Failed, millrace: Failed): Boolean = {
    def wording(failure: Failed) = failure.cause.replaceAll("-?\\b\\p{XDigit}*\\d\\p{XDigit}*", "N")
    wording(stock) == wording(millrace) || refusesPartition(testCase, millrace.cause)
  }

  private def refusesPartition(testCase: Case, cause: String): Boolean =
    testCase.program.hasBadPartitioner && cause.toLowerCase.contains("partition")

  /**
   * Whether a table or a sorter may have spilled at a point that the memory left to it decided, or
   * other rows than stock Spark's because they came in runs.
   */
  def spilledUnderPressure(testCase: Case, stock: Outcome, millrace: Outcome): Boolean =
    (stock, millrace) match {
      case (expected: Finished, actual: Finished) =>
        (testCase.settings.tightMemory || actual.sortedRuns) && testCase.program.combinesOrSorts &&
        (expected.spilled || actual.spilled)
      case _ => false
    }

  private def records(testCase: Case, stock: Records, millrace: Records): Option[Verdict] = {
    def detail = {
      val alike = stock.first.zip(millrace.first).takeWhile(pair => pair._1 == pair._2).size
      def show(side: Records) =
        s"${side.count} records; after $alike alike: ${side.first.slice(alike, alike + 6).mkString("  ")}"
      bothSides(show(stock), show(millrace))
    }
    if (stock.count != millrace.count || stock.bag != millrace.bag)
      Some(Differs(OtherRecords, detail))
    else if (testCase.ordered && stock.sequence != millrace.sequence)
      Some(Differs(OtherOrder, detail))
    else None
  }

  private def metrics(testCase: Case, stock: Finished, millrace: Finished): Option[Verdict] = {
    def compare(name: String, count: TaskCounts => Long): Option[String] = {
      def ofEachTask(side: Finished) = side.tasks.map(count).sorted.mkString(", ")
      val (expected, actual) = (ofEachTask(stock), ofEachTask(millrace))
      if (expected == actual) None else Some(s"$name, by task\n${bothSides(expected, actual)}")
    }
    def readsAllItWrote(side: Finished) = side.total(_.bytesRead) == side.total(_.bytesWritten)

    // A reader that stops early has fetched whichever blocks came first.
    val sameTasks = !testCase.program.tasksFollowSizes
    val sameReads = sameTasks && (testCase.ordered || !testCase.program.stopsEarly)
    // Merging spills, stock Spark may write a codec's header for an empty partition.
    val sameBlocks = sameReads && !stock.spilled
    val sameBytes =
      sameTasks && testCase.ordered && testCase.settings.plainBlocks && !stock.spilled && !millrace.spilled
    val balanced = sameReads && readsAllItWrote(stock)

    val findings = Seq(
      compare("records written", _.recordsWritten).filter(_ => sameTasks),
      compare("records read", _.recordsRead).filter(_ => sameReads),
      compare("blocks fetched", _.blocksFetched).filter(_ => sameBlocks),
      compare("bytes written", _.bytesWritten).filter(_ => sameBytes),
      compare("bytes read", _.bytesRead).filter(_ => sameBytes),
      Some(
        s"Millrace wrote ${millrace.total(_.bytesWritten)} bytes, " +
          s"but read ${millrace.total(_.bytesRead)}."
      ).filter(_ => balanced && !readsAllItWrote(millrace))
    )
    findings.flatten.headOption.map(Differs(OtherMetrics, _))
  }

  def bothSides(stock: String, millrace: String): String = s"stock:    $stock\nMillrace: $millrace"
}
