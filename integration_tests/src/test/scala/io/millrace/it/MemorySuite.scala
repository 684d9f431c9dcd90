package io.millrace.it

import io.millrace.it.odd.{MemoryJobs, SortJobs, SqlMemoryJobs, Submission}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** Through spark-submit, jobs that fill stock Spark's heap pass in the same heap. */
@DoNotDiscover
class MemorySuite extends AnyFunSuite {
  MemoryJobs.all.foreach { job =>
    test(job.name)(assert(Submission.answers(Submission.Tested, Seq(job))(job) == "true"))
  }

  test(MemoryJobs.ManySlots.name) {
    val answers = Submission.answers(Submission.Tested, Seq(MemoryJobs.ManySlots), "512m", "G1")
    assert(answers(MemoryJobs.ManySlots) == "true")
  }

  private lazy val ofSorts = Submission.answers(Submission.Tested, SortJobs.all, "1g", "G1")
  SortJobs.all.foreach(job => test(job.name)(assert(ofSorts(job) == "true")))

  // They are quick, so they share a process.
  private lazy val ofSql = Submission.answers(Submission.Tested, SqlMemoryJobs.all)
  SqlMemoryJobs.all.foreach(job => test(job.name)(assert(ofSql(job) == "true")))
}
