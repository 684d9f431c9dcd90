package io.millrace.it

import io.millrace.differ._
import io.millrace.differ.Outcome._
import io.millrace.differ.RddProgram._
import io.millrace.differ.Verdict._
import org.scalatest.funsuite.AnyFunSuite

/** The judge and the shrinker of `ci/differ`, on outcomes that are made up. No Spark runs. */
class DifferSuite extends AnyFunSuite {
  private val input = Input(maps = 3, rowsPerMap = 500, Words, distinctKeys = 40, Texts, salt = 1)
  private val task = TaskCounts(2, 100, 2, 100, blocksFetched = 1)

  private def caseOf(steps: Step*)(conf: (String, String)*) =
    Case(Settings(conf.toMap), RddProgram(input, steps.toList, Collect))

  private def answer(records: Any*) = Finished(Records.of(0, records), Seq(task))

  private def spilling(outcome: Finished) = outcome.copy(tasks = Seq(task.copy(spilled = true)))

  private def kindOf(verdict: Verdict) = Some(verdict).collect { case Differs(kind, _) => kind }

  private val plain = caseOf(Shuffle(GroupByKey, 2))()
  private val tight = caseOf(Shuffle(GroupByKey, 2))(Settings.MemoryFraction -> "0.01")

  private def judged(stock: Outcome, millrace: Outcome, testCase: Case = plain) =
    kindOf(Judge(testCase, stock, millrace))

  test("tells other records from another order, also within a group") {
    assert(Judge(plain, answer(1, 2), answer(1, 2)) == Same)
    assert(judged(answer(1, 2), answer(2, 1)).contains(OtherOrder))
    assert(judged(answer(Seq(1, 2)), answer(Seq(2, 1))).contains(OtherOrder))
    assert(judged(answer(1, 2), answer(1, 1)).contains(OtherRecords))
    assert(Judge(plain.orderFree, answer(1, 2), answer(2, 1)) == Same)
  }

  test("a hundred programs fail the run unless one of them shuffled column frames") {
    val summary = new Summary
    (1L to 99L).foreach(summary.add(_, Same, answer(1)))
    assert(!summary.missedFrames)
    summary.add(100, Same, answer(1))
    assert(summary.missedFrames)
    summary.add(101, Same, answer(1).copy(heldFrames = true))
    assert(!summary.missedFrames)
  }

  test("tells apart values that Scala calls equal, and records in another partition") {
    assert(judged(answer(0.0), answer(-0.0)).contains(OtherRecords))
    assert(judged(answer(1), answer(1L)).contains(OtherRecords))
    assert(judged(answer(1), Finished(Records.of(1, Seq(1)), Seq(task))).contains(OtherRecords))
  }

  test("a failure or a hang of one side is a difference, unless stock Spark lacked memory") {
    assert(judged(answer(1), Failed("no", outOfMemory = true)).contains(OnlyMillraceFails))
    assert(judged(Failed("no"), answer(1)).contains(OnlyStockFails))
    assert(judged(Failed("no"), Lost("hung")).contains(HangOrCrash))
    assert(Judge(plain, Failed("no", outOfMemory = true), answer(1)) == Allowed(StockOutOfMemory))
  }

  test("two failures agree only if they are alike, apart from their numbers") {
    assert(
      Judge(plain, Failed("Task 3 lost 0x1f"), Failed("Task 12 lost 0x1f")).isInstanceOf[BothFail]
    )
    assert(
      judged(Failed("not serializable"), Failed("NullPointerException")).contains(OtherFailure)
    )
  }

  private def writing(bytes: Long, sizes: Long*) =
    answer(1).copy(shuffles = Seq(Written(Seq(2), bytes, sizes)))

  test("above 64 KiB, Millrace may write 5% more, and report sizes that are off by 20%") {
    val stock = writing(1000000, 1000, 100000)
    assert(Judge(plain, stock, writing(1049000, 9000, 81000)) == Same)
    assert(judged(stock, writing(1051000, 1000, 100000)).contains(MoreBytes))
    Seq(Seq(1000L, 79000L), Seq(1000L, 121000L), Seq(80000L, 100000L)).foreach { sizes =>
      assert(judged(stock, writing(1000000, sizes: _*)).contains(OtherSizes))
    }
  }

  test("an RDD's sizes may be smaller only under Kryo, and only if its blocks really are") {
    val kryo = caseOf()(Settings.Codec -> "lzf", "spark.serializer" -> "KryoSerializer")
    val stock = writing(300000, 300000)
    assert(Judge(kryo, stock, writing(100000, 100000)) == Allowed(StockFlushes))
    assert(judged(stock, writing(300000, 100000), kryo).contains(OtherSizes))
    assert(judged(stock, writing(100000, 100000)).contains(OtherSizes))
  }

  test("plans must agree, unless a size is within 20% of the threshold of skew") {
    val program = new BulkGenerator(new Dice(1)).program()
    val bulk = plain.copy(program = program.copy(conf = Map(Plans.SkewThreshold -> "100k")))
    def withLargest(size: Long) = {
      val unsplit = writing(size, 10, 10, size)
      judged(unsplit.copy(plan = Seq("splits 2")), unsplit, bulk)
    }
    assert(withLargest(130000).contains(OtherPlan) && withLargest(120000).isEmpty)
  }

  test("Millrace may refuse a bad partitioner only where stock Spark spilled") {
    val (bad, refusal) = (caseOf(Shuffle(GroupByKey, 2, Signed))(), Failed("Partition -1"))
    assert(Judge(bad, spilling(answer(1)), refusal) == Allowed(StockLosesRows))
    assert(judged(answer(1), refusal, bad).contains(OnlyMillraceFails))
    assert(judged(spilling(answer(1)), refusal).contains(OnlyMillraceFails))
  }

  test("counts must be equal, and bytes too where blocks are plain") {
    def counting(counts: TaskCounts) = answer(1).copy(tasks = Seq(counts))
    Seq(
      task.copy(recordsWritten = 3),
      task.copy(recordsRead = 3),
      task.copy(blocksFetched = 2),
      task.copy(bytesRead = 99)
    ).foreach(counts => assert(judged(answer(1), counting(counts)).contains(OtherMetrics), counts))
    val smaller = counting(task.copy(bytesWritten = 90, bytesRead = 90))
    assert(Judge(plain, answer(1), smaller) == Same)
    assert(
      judged(answer(1), smaller, caseOf()(Settings.Compress -> "false")).contains(OtherMetrics)
    )
  }

  test("another order is allowed only if stock Spark's does not repeat") {
    def against(stock: Outcome) =
      new Trial(_ => stock, _ => answer(2, 1)).settle(plain, answer(1, 2), answer(2, 1))
    assert(kindOf(against(answer(1, 2))).contains(OtherOrder))
    assert(against(answer(2, 1)) == Allowed(StockVaries))
  }

  test("an order that changes from run to run is a kind of its own") {
    val trial = new Trial(_ => answer(1, 2, 3), _ => answer(3, 2, 1))
    assert(kindOf(trial.settle(plain, answer(1, 2, 3), answer(2, 1, 3))).contains(UnsteadyOrder))
  }

  test("a spill excuses an order only under tight memory, and never a record") {
    def trial(millrace: Finished) = new Trial(_ => answer(1, 2), _ => millrace)
    assert(trial(spilling(answer(2, 1)))(tight) == Allowed(SpilledUnderPressure))
    assert(kindOf(trial(spilling(answer(2, 1)))(plain)).contains(OtherOrder))
    assert(kindOf(trial(answer(2, 1))(tight)).contains(OtherOrder))
    assert(kindOf(trial(spilling(answer(2, 2)))(tight)).contains(OtherRecords))
  }

  test("the shrinker keeps only what the difference needs") {
    val large = caseOf(Shuffle(Distinct, 9), Sample, Shuffle(Cogroup, 201, Signed))(
      Settings.Codec -> "lzf",
      Settings.Encrypt -> "true"
    ).copy(live = Map(Settings.Compress -> "false"))
    def differs(testCase: Case) = {
      val program = testCase.program.asInstanceOf[RddProgram]
      program.hasBadPartitioner && program.input.rowsPerMap >= 7 &&
      testCase.settings.conf.contains(Settings.Codec)
    }
    val small =
      RddProgram(Input(1, 7, Ints, 1, Numbers, 1), List(Shuffle(PartitionBy, 1, Signed)), Collect)
    assert(Shrinker.shrink(large, differs) == Case(Settings(Map(Settings.Codec -> "lzf")), small))
  }

  test("a seed gives one case, whatever came before it, and shares its batch's settings") {
    def generator = new Generator(spark4 = true, executors = false)
    val cases = (0L until Generator.BatchSize).map(generator(_))
    val used = generator
    assert(cases.indices.reverse.map(seed => used(seed.toLong)).reverse == cases)
    assert(cases.map(_.settings).distinct.size == 1)
    assert(cases.map(_.program).distinct.size == cases.size)
  }
}
