package org.apache.spark.shuffle

import java.io.{FileInputStream, InputStream}

import scala.io.Source
import scala.reflect.ClassTag
import scala.util.Try

import io.millrace.columns.FirstByte
import org.apache.hadoop.fs.Path
import org.apache.spark._
import org.apache.spark.deploy.SparkInternals.resolver
import org.apache.spark.deploy.history.EventLogFileReader
import org.apache.spark.io.CompressionCodec
import org.apache.spark.rdd.RDD
import org.apache.spark.serializer.Serializer
import org.apache.spark.storage._

/** What the tests of column frames need of Spark that only its own packages may see. */
object FrameInternals {
  private def env = SparkEnv.get

  private def closing[T](in: InputStream)(use: InputStream => T): T =
    try use(in)
    finally in.close()

  private def startsWithFrame(stored: InputStream): Boolean =
    closing(env.serializerManager.wrapForEncryption(stored))(_.read() == FirstByte.FRAME)

  /** A map's blocks in this process, by their index. */
  private def blocks(shuffleId: Int, mapId: Long, partitions: Int) =
    List.tabulate(partitions)(p => resolver.getBlockData(ShuffleBlockId(shuffleId, mapId, p), None))

  def lengths(shuffleId: Int, mapId: Long, partitions: Int): Seq[Long] =
    blocks(shuffleId, mapId, partitions).map(_.size)

  /** For each block that is not empty, whether it starts with a frame once it is decrypted. */
  def framed(shuffleId: Int, mapId: Long, partitions: Int): Seq[Boolean] =
    blocks(shuffleId, mapId, partitions)
      .filter(_.size > 0)
      .map(block => startsWithFrame(block.createInputStream()))

  /** Whether a file in this process, of that shuffle or a later one, starts with a frame. */
  def holdsFramesFrom(shuffleId: Int): Boolean = {
    val disk = env.blockManager.diskBlockManager
    disk.getAllBlocks().exists {
      case data: ShuffleDataBlockId if data.shuffleId >= shuffleId =>
        // Spark's cleaner may delete it meanwhile.
        Try(startsWithFrame(new FileInputStream(disk.getFile(data)))).getOrElse(false)
      case _ => false
    }
  }

  /** What `MapStatus` says of each partition, summed over the maps. */
  def plannedSizes(shuffle: ShuffleDependency[_, _, _]): Seq[Long] = env.mapOutputTracker
    .asInstanceOf[MapOutputTrackerMaster]
    .getStatistics(shuffle)
    .bytesByPartitionId
    .toList

  /** Writes as the running task, and gives the map's id and the writer's own lengths. */
  def write(handle: ShuffleHandle, rows: Iterator[(Int, Any)]): (Long, Seq[Long]) = {
    val task = TaskContext.get()
    val metrics = task.taskMetrics().shuffleWriteMetrics
    val writer = env.shuffleManager.getWriter[Int, Any](handle, task.taskAttemptId(), task, metrics)
    writer.write(rows)
    writer.stop(true)
    (task.taskAttemptId(), writer.getPartitionLengths().toList)
  }

  /** As Delta Lake reads: with Spark's fetcher, and without the shuffle manager. */
  def fetchByHand(shuffleId: Int, partition: Int, serializer: Serializer): Iterator[Any] = {
    val task = TaskContext.get()
    task.addTaskCompletionListener[Unit](_.taskMetrics().mergeShuffleReadMetrics())
    new ShuffleBlockFetcherIterator(
      task,
      env.blockManager.blockStoreClient,
      env.blockManager,
      env.mapOutputTracker,
      env.mapOutputTracker.getMapSizesByExecutorId(shuffleId, partition),
      env.serializerManager.wrapStream,
      48L << 20,
      Int.MaxValue,
      Int.MaxValue,
      Int.MaxValue.toLong,
      10,
      true,
      false,
      true,
      "ADLER32",
      task.taskMetrics().createTempShuffleReadMetrics(),
      false
    ).toCompletionIterator.flatMap { case (_, in) => values(serializer, in) }
  }

  /** A block of this process, through a new codec of Spark's own, or through none. */
  def readWithCodec(block: ShuffleBlockId, codec: Option[String], by: Serializer): Iterator[Any] = {
    val stored = resolver.getBlockData(block, None).createInputStream()
    val sparks = codec.map(CompressionCodec.createCodec(new SparkConf(false), _))
    values(by, sparks.fold(stored)(_.compressedInputStream(stored)))
  }

  private def values(serializer: Serializer, in: InputStream): Iterator[Any] =
    serializer.newInstance().deserializeStream(in).asKeyValueIterator.map(_._2)

  def checkpoint[T: ClassTag](sc: SparkContext, path: String): RDD[T] = sc.checkpointFile[T](path)

  /** As the history server reads it. */
  def eventLog(sc: SparkContext, file: String): List[String] = {
    val path = new Path(file)
    val in = EventLogFileReader.openEventLog(path, path.getFileSystem(sc.hadoopConfiguration))
    closing(in)(Source.fromInputStream(_, "UTF-8").getLines().toList)
  }
}
