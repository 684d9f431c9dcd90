package io.millrace.it

import io.millrace.it.odd.{AnswerJobs, OddJob, Submission}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** Through spark-submit, odd jobs give stock Spark's answers, or fail as they do there. */
@DoNotDiscover
class AnswersSuite extends AnyFunSuite {
  private lazy val stock = Submission.answers("sort", AnswerJobs.all)
  private lazy val ours = Submission.answers(Submission.Tested, AnswerJobs.all)

  AnswerJobs.all.foreach { job =>
    test(job.name) {
      assert((stock(job) == OddJob.Failed) == AnswerJobs.failing.contains(job))
      assert(ours(job) == stock(job))
    }
  }
}
