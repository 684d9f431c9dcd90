package io.millrace.differ

import io.millrace.differ.Outcome.Finished
import io.millrace.differ.Verdict._

/** Compares the bytes that two outcomes wrote, the sizes that they reported, and their plans. */
object SizeJudge {
  val LeastBytes: Long = 64 * 1024
  private val MostGrowth = 0.05
  private val MostError = 0.2

  def writesTooMuch(stock: Long, millrace: Long): Boolean =
    millrace > LeastBytes.max(stock) * (1 + MostGrowth)

  def isMisreported(stock: Long, millrace: Long): Boolean =
    millrace > LeastBytes.max(stock) * (1 + MostError) ||
      (stock >= LeastBytes && millrace < stock * (1 - MostError))

  def apply(testCase: Case, stock: Finished, millrace: Finished): Option[Verdict] = {
    val pairs = stock.shuffles.flatMap { shuffle =>
      // Shuffles that start at once get their ids in any order, so they go by their records.
      def alike(side: Finished) = side.shuffles.filter(_.recordsByMap == shuffle.recordsByMap)
      if (alike(stock).size != alike(millrace).size) None
      else alike(stock).zip(alike(millrace)).find(_._1 eq shuffle)
    }
    val bytes = pairs.collect {
      case (expected, actual) if writesTooMuch(expected.bytes, actual.bytes) =>
        Differs(MoreBytes, Judge.bothSides(s"${expected.bytes} bytes", s"${actual.bytes} bytes"))
    }
    // Where memory runs out, stock Spark's own sizes follow from when it happens to spill.
    val steady = pairs.filterNot(_._1.spilled && testCase.settings.tightMemory)
    val sizes = for {
      (expected, actual) <- steady
      ((right, reported), partition) <- expected.sizes.zip(actual.sizes).zipWithIndex
      if isMisreported(right, reported)
    } yield {
      val reallySmaller = reported < right && actual.sizes.sum >= actual.bytes
      if (reallySmaller && stockFlushesItsCodec(testCase)) Allowed(StockFlushes)
      else Differs(OtherSizes, s"partition $partition\n" + Judge.bothSides(s"$right", s"$reported"))
    }
    val plan = Some(testCase.program).collect {
      case program: BulkProgram
          if stock.plan != millrace.plan && steady.size == pairs.size &&
            !stock.shuffles.exists(s => Plans.isNearThreshold(program.conf, s.sizes, MostError)) =>
        Differs(OtherPlan, Judge.bothSides(stock.plan.mkString(", "), millrace.plan.mkString(", ")))
    }
    (plan.toList ++ bytes ++ sizes).sortBy(_.isInstanceOf[Allowed]).headOption
  }

  /** Kryo flushes its stream after each tuple and each 4 KiB, which only LZ4 ignores. */
  private def stockFlushesItsCodec(testCase: Case): Boolean = {
    val conf = testCase.settings.conf
    val ofObjects = testCase.program match {
      case bulk: BulkProgram => bulk.query.isInstanceOf[BulkProgram.OfObjects]
      case other => other.isInstanceOf[RddProgram]
    }
    ofObjects && conf
      .contains(Settings.Codec) && conf.get("spark.serializer").exists(_.contains("Kryo"))
  }
}
