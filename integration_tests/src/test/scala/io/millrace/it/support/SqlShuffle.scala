package io.millrace.it.support

import java.io.ByteArrayOutputStream

import org.apache.spark.{HashPartitioner, Partition, TaskContext}
import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.FrameInternals
import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.execution.UnsafeRowSerializer
import org.apache.spark.sql.types.StructType
import org.apache.spark.storage.ShuffleBlockId
import org.apache.spark.unsafe.types.UTF8String

/**
 * A shuffle of numbered SQL rows under Spark SQL's serializer, written on the given executors. It
 * needs no session, which is slow to start. A few rows have `longText` more bytes.
 */
final class SqlShuffle(
    cluster: Cluster,
    writers: Seq[String],
    maps: Int = 3,
    partitions: Int = 2,
    rowsPerBlock: Int = 4000,
    longText: Int = 0
) extends NumberedShuffle(cluster, maps * partitions * rowsPerBlock) {
  import SqlShuffle._

  val rows: RDD[(Int, UnsafeRow)] = {
    val long = longText
    val source = cluster.sc.parallelize(expected, maps).map(n => (n, rowOf(n, long)))
    val placed = if (writers.isEmpty) source else Pinned(source, writers: _*)
    new ShuffledRDD[Int, UnsafeRow, UnsafeRow](placed, new HashPartitioner(partitions))
      .setSerializer(serializer)
  }

  /** Of each block that is not empty. */
  def framed: Set[Boolean] = {
    val all = partitions
    (0 until maps).flatMap(atMap(_)(FrameInternals.framed(_, _, all))).toSet
  }

  /** Runs the map tasks, and fails unless every block starts with a frame. */
  def writeFrames(): this.type = {
    assert(write().framed == Set(true), "the blocks are not column frames")
    this
  }

  override def readOn(reader: String): Seq[Int] = gather(numbers(rows.values), reader)

  /** The same, by Spark's fetcher and codec, and without the shuffle manager. */
  def fetchByHandOn(reader: String): Seq[Int] = gather(numbers(new ByHand(rows, id)), reader)

  /** Either of those, for many partitions. */
  def readInOneTask(reader: String, byHand: Boolean): Seq[Int] =
    gather(numbers(if (byHand) new ByHand(rows, id) else rows.values).coalesce(1), reader)

  /** The same, from the files, through that codec of stock Spark's. */
  def readWithCodec(codec: Option[String]): Seq[Int] = {
    val (all, long) = (partitions, longText)
    (0 until maps).flatMap { map =>
      atMap(map) { (shuffleId, mapId) =>
        (0 until all).flatMap { partition =>
          val block = ShuffleBlockId(shuffleId, mapId, partition)
          FrameInternals.readWithCodec(block, codec, serializer).map(checked(_, long))
        }
      }
    }.sorted
  }

  private def numbers(read: RDD[_]): RDD[Int] = {
    val long = longText
    read.map(checked(_, long))
  }

  private def gather(read: RDD[Int], reader: String): Seq[Int] =
    Pinned(read, reader).collect().sorted.toSeq
}

object SqlShuffle {
  private val Fields = 4

  /** Its parent lets Spark recompute, but is never computed, so no reader is made. */
  private final class ByHand(shuffled: RDD[_], shuffleId: Int) extends RDD[Any](shuffled) {
    override def getPartitions: Array[Partition] = firstParent[Any].partitions

    override def compute(split: Partition, task: TaskContext): Iterator[Any] =
      FrameInternals.fetchByHand(shuffleId, split.index, serializer)
  }

  def serializer: Serializer = new UnsafeRowSerializer(Fields)

  /** Gives a block's bytes before they are compressed. */
  def serializing(schema: StructType): Iterator[Row] => Array[Byte] = {
    val convert = CatalystTypeConverters.createToCatalystConverter(schema)
    val project = UnsafeProjection.create(schema)
    rows => {
      val bytes = new ByteArrayOutputStream
      val out = new UnsafeRowSerializer(schema.size).newInstance().serializeStream(bytes)
      rows.foreach(row => out.writeValue(project(convert(row).asInstanceOf[InternalRow])))
      out.close()
      bytes.toByteArray
    }
  }

  def rowOf(number: Int, longText: Int): UnsafeRow = {
    val writer = new UnsafeRowWriter(Fields)
    writer.resetRowWriter()
    writer.write(0, number)
    writer.write(1, (number * 7919L % 10007) / 100.0)
    if (number % 7 == 0) writer.setNullAt(2) else writer.write(2, -number % 1000)
    val tail = if (number % 3001 == 5) "x" * longText else ""
    writer.write(3, UTF8String.fromString(s"row ${number % 50}$tail"))
    writer.getRow
  }

  def checked(row: Any, longText: Int): Int = {
    val number = row.asInstanceOf[UnsafeRow].getInt(0)
    if (row == rowOf(number, longText)) number else -1
  }
}
