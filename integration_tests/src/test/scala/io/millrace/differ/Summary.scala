package io.millrace.differ

import scala.collection.mutable

/** Counts the verdicts of a search. */
final class Summary {
  private val start = System.nanoTime()
  private val seedsByVerdict = mutable.TreeMap.empty[String, Vector[Long]]
  private var differences = 0
  private var withFrames = 0
  private var withOwnCipher = 0
  private var withRuns = 0
  private var withSizes = 0
  private var withSplits = 0
  private var bytesRead = 0L
  private var remoteBytesRead = 0L

  def add(seed: Long, verdict: Verdict, millrace: Outcome): Unit = {
    seedsByVerdict(verdict.name) = seedsByVerdict.getOrElse(verdict.name, Vector.empty) :+ seed
    if (verdict.isInstanceOf[Verdict.Differs]) differences += 1
    Some(millrace).collect { case finished: Outcome.Finished =>
      if (finished.heldFrames) withFrames += 1
      if (finished.sortedRuns) withRuns += 1
      if (finished.ownCipher) withOwnCipher += 1
      if (finished.shuffles.exists(_.sizes.exists(_ >= SizeJudge.LeastBytes))) withSizes += 1
      if (finished.plan.exists(_.startsWith("splits"))) withSplits += 1
      bytesRead += finished.total(_.bytesRead)
      remoteBytesRead += finished.total(_.remoteBytesRead)
    }
  }

  def programs: Int = seedsByVerdict.values.map(_.size).sum

  def hasDifference: Boolean = differences > 0

  /** So many programs without one column frame have not tested the format. */
  def missedFrames: Boolean = programs >= 100 && withFrames == 0

  def missedRuns: Boolean = programs >= 300 && withRuns == 0

  def progress: String = {
    val seconds = (System.nanoTime() - start) / 1e9
    f"$programs programs in $seconds%.0f s, ${programs / seconds}%.1f a second; $differences differ."
  }

  def lines: Seq[String] = {
    val verdicts = seedsByVerdict.toList.map { case (name, seeds) =>
      val shown = seeds.take(12).mkString(" ") + (if (seeds.size > 12) " ..." else "")
      f"${seeds.size}%7d  $name" + (if (name == Verdict.Same.name) "" else s" (seeds $shown)")
    }
    progress :: verdicts :::
      List(
        f"Millrace read $bytesRead%,d bytes, $remoteBytesRead%,d of them from another executor.",
        s"$withOwnCipher programs ran on Millrace's own cipher.",
        s"$withSizes programs had a partition of 64 KiB or more, and $withSplits split one.",
        s"$withRuns programs had sorted runs." + failsIf(missedRuns),
        s"$withFrames programs shuffled column frames." + failsIf(missedFrames)
      )
  }

  private def failsIf(missed: Boolean) = if (missed) " That fails the run." else ""
}
