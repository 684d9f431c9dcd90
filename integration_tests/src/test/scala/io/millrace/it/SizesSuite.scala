package io.millrace.it

import io.millrace.differ.SizeJudge
import io.millrace.it.odd.{OddJob, SizeJobs, Submission}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** Through spark-submit, plans are stock Spark's, and no more is written. */
@DoNotDiscover
class SizesSuite extends AnyFunSuite {
  private lazy val answers = Seq("sort", Submission.Tested).map(Submission.answers(_, SizeJobs.all))

  private def compare(job: OddJob)(check: (Seq[Long], Seq[Long]) => Boolean): Unit =
    test(job.name) {
      val Seq(stock, ours) = answers.map(_(job).split(' ').map(_.toLong).toList)
      info(s"${ours.mkString(", ")}; on stock Spark ${stock.mkString(", ")}")
      assert(check(stock, ours))
    }

  compare(SizeJobs.LargestTask)((stock, ours) => ours.head <= stock.head * 1.3)
  compare(SizeJobs.Batches)(_ == _)
  compare(SizeJobs.SplitPartitions)((stock, ours) => stock == Seq(1) && ours == stock)

  SizeJobs.reportingSizes.foreach(compare(_) { (stock, ours) =>
    stock.max >= SizeJudge.LeastBytes && !stock.zip(ours).exists((SizeJudge.isMisreported _).tupled)
  })

  SizeJobs.writingBytes.foreach(compare(_) { (stock, ours) =>
    ours.head == stock.head && !SizeJudge.writesTooMuch(stock.last, ours.last)
  })

  compare(SizeJobs.OffHeap)((stock, ours) => ours.head == stock.head && ours.last < stock.last / 2)
}
