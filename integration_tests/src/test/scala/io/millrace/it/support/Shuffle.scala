package io.millrace.it.support

import java.nio.file.{Path, Paths}
import java.util.{Arrays, SplittableRandom}

import org.apache.spark.{HashPartitioner, ShuffleDependency}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.serializer.KryoSerializer

/**
 * A shuffle of numbered rows of 1 KiB that do not compress, written on the given executors. Each
 * block has `rowsPerBlock` rows, and a row's bytes follow from its number.
 */
final class Shuffle(
    cluster: Cluster,
    writers: Seq[String],
    maps: Int = 2,
    partitions: Int = 1,
    rowsPerBlock: Int = 64
) {
  private val rowCount = maps * partitions * rowsPerBlock

  val rows: RDD[(Int, Array[Byte])] = {
    val source = cluster.sc.parallelize(0 until rowCount, maps).map(n => (n, Shuffle.bytesOf(n)))
    val placed = if (writers.isEmpty) source else Pinned(source, writers: _*)
    new ShuffledRDD[Int, Array[Byte], Array[Byte]](placed, new HashPartitioner(partitions))
      .setSerializer(new KryoSerializer(cluster.sc.getConf))
  }

  val dependency: ShuffleDependency[_, _, _] =
    rows.dependencies.head.asInstanceOf[ShuffleDependency[_, _, _]]

  def id: Int = dependency.shuffleId

  /** What `readOn` gives if no row is lost, repeated or changed. */
  def expected: Seq[Int] = 0 until rowCount

  /** Runs the map tasks, and reads nothing. */
  def write(): this.type = {
    SparkInternals.runMapStage(cluster.sc, dependency)
    this
  }

  /** The sorted numbers of the rows; -1 for one with wrong bytes. */
  def readOn(reader: String, gate: Option[Gate] = None): Seq[Int] = {
    val checked = rows.mapPartitions(all => gate.fold(all)(_.afterFirst(all)).map(Shuffle.checked))
    Pinned(checked, reader).collect().sorted.toSeq
  }

  def mapId(mapIndex: Int): Long = SparkInternals.mapOutputs(id)(mapIndex)._2

  def dataFile(mapIndex: Int): Path = {
    val (shuffleId, (executor, mapId)) = (id, SparkInternals.mapOutputs(id)(mapIndex))
    if (cluster.sc.isLocal) SparkInternals.dataFile(shuffleId, mapId)
    else Paths.get(cluster.on(executor)(SparkInternals.dataFile(shuffleId, mapId).toString))
  }
}

object Shuffle {

  /** Blocks of 8 MiB: a reader that stops at its first row has most of one still to fetch. */
  def ofLargeBlocks(cluster: Cluster, writer: String): Shuffle =
    new Shuffle(cluster, Seq(writer), rowsPerBlock = 8192).write()

  def checked(row: (Int, Array[Byte])): Int =
    if (Arrays.equals(row._2, bytesOf(row._1))) row._1 else -1

  private def bytesOf(number: Int): Array[Byte] = {
    val bytes = new Array[Byte](1024)
    new SplittableRandom(number.toLong).nextBytes(bytes)
    bytes
  }
}
