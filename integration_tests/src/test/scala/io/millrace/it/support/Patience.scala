package io.millrace.it.support

import scala.concurrent.{Await, ExecutionContext, Future}
import scala.concurrent.duration._

/** Waits that end. The limit only guards against a hang, and says nothing about speed. */
object Patience {
  val Limit: FiniteDuration = 3.minutes

  def until(what: String)(holds: => Boolean): Unit = {
    val deadline = Limit.fromNow
    while (!holds) {
      assert(deadline.hasTimeLeft(), s"gave up waiting until $what")
      Thread.sleep(50)
    }
  }

  /** Runs `fault` on this thread while `job` runs on another, and gives the job's result. */
  def during[T](job: => T)(fault: => Unit): T = {
    val running = Future(job)(ExecutionContext.global)
    fault
    Await.result(running, Limit)
  }
}
