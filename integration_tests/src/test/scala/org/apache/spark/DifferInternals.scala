package org.apache.spark

import java.util.concurrent.atomic.AtomicInteger

import org.apache.commons.lang3.reflect.{FieldUtils, MethodUtils}
import org.apache.spark.rdd.{DeterministicLevel, RDD}
import org.apache.spark.scheduler.{SparkListenerEvent, StageInfo}
import org.apache.spark.shuffle.FetchFailedException

/** What `io.millrace.differ` needs of Spark that only its own packages may see. */
object DifferInternals {
  def post(sc: SparkContext, event: SparkListenerEvent): Unit = sc.listenerBus.post(event)

  /** The UI's bookkeeping runs even when the UI is off. */
  def stopStatusListener(sc: SparkContext): Unit =
    sc.statusStore.listener.foreach(sc.removeSparkListener)

  /**
   * A range partitioner seeds its sample with an RDD's id, which must not depend on earlier jobs.
   */
  def restartRddIds(sc: SparkContext): Unit = {
    FieldUtils.readField(sc, "nextRddId", true).asInstanceOf[AtomicInteger].set(0)
    MethodUtils.invokeMethod(sc.dagScheduler, true, "clearCacheLocs")
  }

  /** Less than the id of any shuffle that is yet to come. */
  def spendShuffleId(sc: SparkContext): Int = sc.newShuffleId()

  def isIndeterminate(rdd: RDD[_]): Boolean =
    rdd.outputDeterministicLevel == DeterministicLevel.INDETERMINATE

  /** Blames this executor, so that Spark computes its map outputs again. */
  def failFetch(shuffleId: Int): Nothing = {
    val here = SparkEnv.get.blockManager.shuffleServerId
    throw new FetchFailedException(here, shuffleId, 0L, 0, 0, "The program fails this fetch.")
  }

  def shuffleWrittenBy(stage: StageInfo): Option[Int] = stage.shuffleDepId

  /** None if Spark has cleaned the shuffle up, or lost a map's output. */
  def reportedSizes(shuffleId: Int): Option[Seq[Long]] = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    for {
      shuffle <- tracker.shuffleStatuses.get(shuffleId)
      maps <- Some(shuffle.withMapStatuses(_.toList)) if maps.nonEmpty && !maps.contains(null)
    } yield {
      val blocks = maps.head.getClass.getSimpleName match {
        case "CompressedMapStatus" =>
          FieldUtils.readField(maps.head, "compressedSizes", true).asInstanceOf[Array[Byte]].length
        case _ => 0 // Of thousands of partitions, Spark keeps only the average.
      }
      Vector.tabulate(blocks)(partition => maps.map(_.getSizeForBlock(partition)).sum)
    }
  }

  def shuffleManager: String = SparkEnv.get.shuffleManager.getClass.getName
}
