package io.millrace.differ

import java.nio.file.Path

import scala.collection.mutable
import scala.concurrent.{Await, Future, blocking}
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration._

import io.millrace.differ.Verdict.Differs
import org.apache.spark.SPARK_VERSION

/** Runs the seeds, both sides at once, and prints what differs. */
final class Search(options: Options, logs: Path) extends AutoCloseable {
  private val generator =
    new Generator(!SPARK_VERSION.startsWith("3."), options.executors, options.bulk, options.sorts)
  private val stock = new WorkerProcess(None, logs.resolve("stock"), options.limitSeconds)
  private val millrace =
    new WorkerProcess(Some(options.jar), logs.resolve("millrace"), options.limitSeconds)
  private val trial = new Trial(stock.run, millrace.run)
  private val summary = new Summary

  def run(): Summary = {
    val batches = options.seeds.groupBy(generator.batchOf).toSeq.sortBy(_._1).map(_._2)
    batches.iterator.takeWhile(_ => goesOn).foreach(runBatch)
    summary
  }

  private def goesOn = options.keepGoing || !summary.hasDifference

  private def runBatch(seeds: Seq[Long]): Unit = {
    val cases = seeds.toVector.map(generator(_))
    if (options.chosen.nonEmpty)
      seeds.foreach(seed => println(s"Case $seed:\n${indented(generator(seed).describe)}"))
    val ofStock = Future(blocking(cases.map(stock.run)))
    val actual = cases.map(millrace.run)
    // Each case has its own time limit.
    val expected = Await.result(ofStock, Duration.Inf)

    // Shrinking comes last, since it replaces the batch's applications.
    val differences = mutable.Buffer.empty[(Int, Differs)]
    cases.indices.iterator.takeWhile(_ => goesOn).foreach { i =>
      val verdict = trial.settle(cases(i), expected(i), actual(i))
      summary.add(seeds(i), verdict, actual(i))
      if (summary.programs % 1000 == 0) println(summary.progress)
      Some(verdict).collect { case differs: Differs => differences += i -> differs }
    }
    differences.foreach { case (i, differs) => report(seeds(i), cases(i), differs) }
  }

  private def report(seed: Long, found: Case, difference: Differs): Unit = {
    println(s"\nSeed $seed differs: ${difference.kind.name}. Repeat it with")
    println(s"  ${options.commandFor(seed)}")
    val deadline = options.limitSeconds.seconds.fromNow
    var last = difference
    def stillDiffers(smaller: Case) = deadline.hasTimeLeft() && (trial(smaller) match {
      case differs @ Differs(difference.kind, _) =>
        last = differs
        true
      case _ => false
    })
    val smallest = if (options.noShrink) found else Shrinker.shrink(found, stillDiffers)
    println(if (smallest == found) "The case:" else "The case, shrunk:")
    println(indented(smallest.describe))
    println(s"The difference:\n${indented(last.detail.split('\n').toList)}")
  }

  private def indented(lines: Seq[String]) = lines.map("  " + _).mkString("\n")

  override def close(): Unit = {
    stock.close()
    millrace.close()
  }
}
