package io.millrace.it.support

import scala.collection.mutable.ListBuffer

import io.millrace.metrics.Counter
import org.apache.spark.{FetchFailed, Success, TaskEndReason}
import org.apache.spark.executor.{ShuffleReadMetrics, ShuffleWriteMetrics}
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd, SparkListenerTaskStart}

/** The result of some jobs, their tasks, and how much the executors' counters grew in all. */
final case class Run[T](result: T, tasks: Seq[SparkListenerTaskEnd], counted: Map[Counter, Long]) {
  def failures: Seq[TaskEndReason] = tasks.map(_.reason).filter(_ != Success)

  def fetchFailures: Seq[FetchFailed] = failures.collect { case failure: FetchFailed => failure }

  def mapTasks: Int = tasks.count(_.taskType == "ShuffleMapTask")

  def read(metric: ShuffleReadMetrics => Long): Long =
    measured.map(metrics => metric(metrics.shuffleReadMetrics)).sum

  def written(metric: ShuffleWriteMetrics => Long): Long =
    measured.map(metrics => metric(metrics.shuffleWriteMetrics)).sum

  def spilledBytes: Long = measured.map(_.diskBytesSpilled).sum

  private def measured = tasks.flatMap(task => Option(task.taskMetrics))
}

final class Recorder extends SparkListener {
  private val tasks = ListBuffer.empty[SparkListenerTaskEnd]
  private val started = ListBuffer.empty[Long]

  override def onTaskStart(task: SparkListenerTaskStart): Unit =
    synchronized(started += task.taskInfo.taskId)

  override def onTaskEnd(task: SparkListenerTaskEnd): Unit = synchronized {
    started -= task.taskInfo.taskId
    tasks += task
  }

  def running: List[Long] = synchronized(started.toList)

  def hasEnded: Boolean = synchronized(tasks.nonEmpty)

  def take(): List[SparkListenerTaskEnd] = synchronized {
    try tasks.toList
    finally tasks.clear()
  }
}
