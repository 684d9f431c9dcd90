package io.millrace.it.support

import java.util.{Arrays, SplittableRandom}

import org.apache.spark.HashPartitioner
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
) extends NumberedShuffle(cluster, maps * partitions * rowsPerBlock) {

  val rows: RDD[(Int, Array[Byte])] = {
    val source = cluster.sc.parallelize(expected, maps).map(n => (n, Shuffle.bytesOf(n)))
    val placed = if (writers.isEmpty) source else Pinned(source, writers: _*)
    new ShuffledRDD[Int, Array[Byte], Array[Byte]](placed, new HashPartitioner(partitions))
      .setSerializer(new KryoSerializer(cluster.sc.getConf))
  }

  override def readOn(reader: String): Seq[Int] = readOn(reader, None)

  def readOn(reader: String, gate: Option[Gate]): Seq[Int] = {
    val checked = rows.mapPartitions(all => gate.fold(all)(_.afterFirst(all)).map(Shuffle.checked))
    Pinned(checked, reader).collect().sorted.toSeq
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
