package io.millrace.differ

import java.util.concurrent.{CompletableFuture, TimeUnit}

import scala.collection.mutable

import org.apache.spark.{DifferInternals, SparkContext, Success}
import org.apache.spark.scheduler._

/**
 * Gathers the task metrics of one program at a time. Its state belongs to the listener's thread.
 */
final class Recorder(sc: SparkContext) extends SparkListener {
  import Recorder.Take

  // A later job makes lost map outputs again in a stage with another id, but for the same shuffle.
  private val stages = mutable.Map.empty[Int, String]

  // By stage and partition: how often a task runs after a fetch failure is a race.
  private val tasks = mutable.Map.empty[(String, Int), TaskCounts]

  /** The tasks since the last call. */
  def take(): Seq[TaskCounts] = {
    val request = Take(new CompletableFuture)
    DifferInternals.post(sc, request)
    request.reply.get(1, TimeUnit.MINUTES)
  }

  override def onJobStart(job: SparkListenerJobStart): Unit = job.stageInfos.foreach { stage =>
    stages(stage.stageId) =
      DifferInternals.shuffleWrittenBy(stage).fold(s"result ${stage.stageId}")(id => s"shuffle $id")
  }

  override def onTaskEnd(task: SparkListenerTaskEnd): Unit =
    if (task.reason == Success && stages.contains(task.stageId)) {
      val metrics = task.taskMetrics
      val (write, read) = (metrics.shuffleWriteMetrics, metrics.shuffleReadMetrics)
      tasks((stages(task.stageId), task.taskInfo.partitionId)) = TaskCounts(
        write.recordsWritten,
        write.bytesWritten,
        read.recordsRead,
        read.totalBytesRead,
        read.remoteBytesRead,
        read.totalBlocksFetched,
        spilled = metrics.memoryBytesSpilled + metrics.diskBytesSpilled > 0
      )
    }

  override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
    case Take(reply) =>
      reply.complete(tasks.values.toVector)
      tasks.clear()
      stages.clear()
    case _ =>
  }
}

private object Recorder {
  private final case class Take(reply: CompletableFuture[Seq[TaskCounts]])
      extends SparkListenerEvent
}
