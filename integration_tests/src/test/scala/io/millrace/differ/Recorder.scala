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

  private val sizes = mutable.TreeMap.empty[Int, Seq[Long]]

  /** The tasks and shuffles since the last call. */
  def take(): (Seq[TaskCounts], Seq[Written]) = {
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
        spilled = metrics.memoryBytesSpilled + metrics.diskBytesSpilled > 0,
        sortedRuns = task.taskInfo.accumulables.exists(_.name.contains("number of runs"))
      )
    }

  override def onStageCompleted(stage: SparkListenerStageCompleted): Unit =
    for {
      id <- DifferInternals.shuffleWrittenBy(stage.stageInfo)
      reported <- DifferInternals.reportedSizes(id)
    } sizes(id) = reported

  override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
    case Take(reply) =>
      val shuffles = sizes.toVector.map { case (id, reported) =>
        val maps = tasks.toVector.filter(_._1._1 == s"shuffle $id").sortBy(_._1._2).map(_._2)
        Written(
          maps.map(_.recordsWritten),
          maps.map(_.bytesWritten).sum,
          reported,
          maps.exists(_.spilled)
        )
      }
      reply.complete((tasks.values.toVector, shuffles))
      sizes.clear()
      tasks.clear()
      stages.clear()
    case _ =>
  }
}

private object Recorder {
  private final case class Take(reply: CompletableFuture[(Seq[TaskCounts], Seq[Written])])
      extends SparkListenerEvent
}
