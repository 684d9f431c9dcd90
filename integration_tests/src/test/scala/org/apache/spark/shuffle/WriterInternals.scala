package org.apache.spark.shuffle

import java.nio.file.Path

import scala.collection.JavaConverters._

import org.apache.commons.lang3.reflect.FieldUtils
import org.apache.spark._
import org.apache.spark.deploy.SparkInternals.resolver
import org.apache.spark.memory.{MemoryConsumer, MemoryMode, TaskMemoryManager}
import org.apache.spark.rdd.RDD
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.storage.{RDDBlockId, ShuffleChecksumBlockId}

/** What the writer's tests need of Spark that only its own packages may see. For local mode. */
object WriterInternals {

  /** Changes a setting that writers read anew for each task. */
  def set(key: String, value: Any): Unit = SparkEnv.get.conf.set(key, value.toString)

  /** Each partition's records, as stock Spark's reader gives them. */
  def readWithStockSpark[K, C](
      sc: SparkContext,
      shuffle: ShuffleDependency[K, _, C]
  ): Seq[Vector[(K, C)]] = {
    val handle = shuffle.shuffleHandle
    val partitions = shuffle.partitioner.numPartitions
    val task = sc.parallelize(Seq(0), 1).flatMap { _ =>
      val stock = new SortShuffleManager(SparkEnv.get.conf)
      val context = TaskContext.get()
      (0 until partitions).map { p =>
        val metrics = context.taskMetrics.createTempShuffleReadMetrics()
        val reader = stock.getReader[K, C](handle, p, p + 1, context, metrics)
        reader.read().map(record => (record._1, record._2)).toVector
      }
    }
    task.collect().toSeq
  }

  def indexFile(shuffleId: Int, mapId: Long): Path = resolver.getIndexFile(shuffleId, mapId).toPath

  def checksumFile(shuffleId: Int, mapId: Long, algorithm: String): Path = {
    val name = s"${ShuffleChecksumBlockId(shuffleId, mapId, 0).name}.$algorithm"
    SparkEnv.get.blockManager.diskBlockManager.getFile(name).toPath
  }

  /** Deletes a shuffle's files, as Spark's cleaner does. */
  def removeFiles(shuffleId: Int): Unit =
    SparkEnv.get.blockManager.master.removeShuffle(shuffleId, blocking = true)

  def localDirectory: Path = SparkEnv.get.blockManager.diskBlockManager.localDirs.head.toPath

  /** All shuffle files, finished or not, and all spills. */
  def shuffleFiles: Set[Path] =
    SparkEnv.get.blockManager.diskBlockManager
      .getAllFiles()
      .filter(_.getName.contains("shuffle"))
      .map(_.toPath)
      .toSet

  def memoryOf(task: TaskContext): Long = task.taskMemoryManager().getMemoryConsumptionForThisTask

  def consumers(task: TaskContext): Seq[MemoryConsumer] =
    FieldUtils
      .readField(task.taskMemoryManager(), "consumers", true)
      .asInstanceOf[java.util.Set[MemoryConsumer]]
      .asScala
      .toSeq

  def whileAnotherTaskHoldsAll[T](code: => T): T = {
    val rival = new TaskMemoryManager(SparkEnv.get.memoryManager, Long.MaxValue)
    new Rival(rival).takeAll()
    try code
    finally rival.cleanUpAllAllocatedMemory()
  }

  def cachedBlocks(rows: RDD[_]): Int =
    rows.partitions.count(p =>
      SparkEnv.get.blockManager.memoryStore.contains(RDDBlockId(rows.id, p.index))
    )

  /** Another operator of a task, which cannot spill. */
  final class Rival(memory: TaskMemoryManager) extends MemoryConsumer(memory, MemoryMode.ON_HEAP) {
    def this(task: TaskContext) = this(task.taskMemoryManager())

    override def spill(size: Long, trigger: MemoryConsumer): Long = 0

    def takeAll(): Unit = acquireMemory(Long.MaxValue / 2)

    def giveBack(): Unit = freeMemory(getUsed)

    def squeeze(): Unit = {
      takeAll()
      giveBack()
    }
  }
}
