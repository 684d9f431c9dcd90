package io.millrace.it

import java.nio.ByteBuffer
import java.nio.file.{Files, Path}
import java.util.zip.{Adler32, CRC32}

import scala.util.Random

import io.millrace.it.support._
import org.apache.spark.{Aggregator, HashPartitioner, ShuffleDependency, TaskContext}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.serializer.{JavaSerializer, KryoSerializer}
import org.apache.spark.shuffle.WriterInternals

/** A seeded property: stock Spark reads what the writer wrote. `-Dmillrace.seed` varies it. */
class WriterFormatSuite extends SparkSuite {
  import WriterFormatSuite._

  private val seed = sys.props.get("millrace.seed").fold(1L)(_.toLong)

  // One for each cluster, since Spark 4 reads these settings only once.
  private val checksums = Iterator.continually(Seq(Some("ADLER32"), Some("CRC32"), None)).flatten

  for {
    codec <- Seq("lz4", "zstd", "snappy", "lzf", "none")
    encrypted <- Seq(false, true)
    checksum = checksums.next()
  } test(s"stock Spark reads the records in order: codec $codec, encrypted $encrypted") {
    val random = new Random(seed * 31 + (codec, encrypted).hashCode)
    val cluster = fresh(
      Cluster.local(
        if (codec == "none") "spark.shuffle.compress" -> "false"
        else "spark.io.compression.codec" -> codec,
        "spark.io.encryption.enabled" -> encrypted.toString,
        "spark.shuffle.checksum.enabled" -> checksum.nonEmpty.toString,
        "spark.shuffle.checksum.algorithm" -> checksum.orNull,
        "spark.io.compression.lz4.blockSize" -> (if (encrypted) "3000b" else "32k"),
        Writing.MostStreams -> "20",
        "spark.unsafe.exceptionOnMemoryLeak" -> "true"
      )
    )
    for (kind <- Kinds; spills <- Seq(false, true)) {
      val example = Example(kind, spills, random.nextLong())
      withClue(s"seed $seed, $example: ")(check(cluster, example, checksum))
    }
  }

  private def check(cluster: Cluster, example: Example, checksum: Option[String]): Unit = {
    WriterInternals.set(Writing.RecordsPerSpill, example.recordsPerSpill)
    WriterInternals.set(Writing.UnaskedMemory, example.unaskedMemory)
    val shuffle = example.shuffle(cluster)
    val run = cluster.observe(SparkInternals.runMapStage(cluster.sc, shuffle))
    WriterInternals.set(Writing.RecordsPerSpill, Int.MaxValue)

    val read = WriterInternals.readWithStockSpark(cluster.sc, shuffle)
    val expected = example.expected(shuffle.partitioner.getPartition)
    val wrong = read.indices.filter { p =>
      if (example.kind.combines) read(p).toMap != expected(p).toMap else read(p) != expected(p)
    }
    assert(read.size == example.partitions && wrong.isEmpty)

    val sizes =
      SparkInternals.mapOutputs(shuffle.shuffleId).zipWithIndex.map { case ((_, mapId), map) =>
        val blocks = blocksOf(shuffle.shuffleId, mapId, checksum)
        val used = example.rows(map).map(row => shuffle.partitioner.getPartition(row._1)).toSet
        assert(blocks.indices.filter(blocks(_).nonEmpty).toSet == used)
        blocks.map(_.length.toLong).sum
      }
    assert(run.written(_.bytesWritten) == sizes.sum)
    assert(run.written(_.recordsWritten) == example.recordsWritten)
    assert((run.spilledBytes > 0) == (example.spills && !example.kind.streams))
    WriterInternals.removeFiles(shuffle.shuffleId)
    assert(WriterInternals.shuffleFiles.isEmpty)
  }

  /** A map's stored blocks, if its index covers its data and its checksums are theirs. */
  private def blocksOf(shuffleId: Int, mapId: Long, algorithm: Option[String]): Seq[Array[Byte]] = {
    val data = Files.readAllBytes(SparkInternals.dataFile(shuffleId, mapId))
    val offsets = longs(WriterInternals.indexFile(shuffleId, mapId)).map(_.toInt)
    assert(offsets.head == 0 && offsets.last == data.length)
    val blocks = offsets.zip(offsets.tail).map { case (from, to) => data.slice(from, to) }
    algorithm.foreach { name =>
      val sums = blocks.map { block =>
        val sum = if (name == "CRC32") new CRC32 else new Adler32
        sum.update(block, 0, block.length)
        sum.getValue
      }
      assert(longs(WriterInternals.checksumFile(shuffleId, mapId, name)) == sums)
    }
    blocks
  }

  private def longs(file: Path): Seq[Long] = {
    val buffer = ByteBuffer.wrap(Files.readAllBytes(file)).asLongBuffer
    Vector.fill(buffer.remaining)(buffer.get())
  }
}

object WriterFormatSuite {
  final case class Kind(kryo: Boolean, manyPartitions: Boolean, combines: Boolean) {

    /** Spark would stream these, so only their size makes a spill, and it is not reported. */
    def streams: Boolean = !manyPartitions && !combines
  }

  /** Each way that the writer has of holding and of serializing records. */
  private val Kinds = Seq(
    Kind(kryo = true, manyPartitions = false, combines = false),
    Kind(kryo = true, manyPartitions = true, combines = false),
    Kind(kryo = false, manyPartitions = false, combines = false),
    Kind(kryo = false, manyPartitions = true, combines = false),
    Kind(kryo = true, manyPartitions = true, combines = true),
    Kind(kryo = false, manyPartitions = false, combines = true)
  )

  /** Two maps. The first has rows; the second may have none. */
  final case class Example(kind: Kind, spills: Boolean, seed: Long) {
    private val random = new Random(seed)
    val partitions: Int = 1 + random.nextInt(20) + (if (kind.manyPartitions) 20 else 0)
    val recordsPerSpill: Int = if (spills) 100 + random.nextInt(200) else Int.MaxValue
    val unaskedMemory: String = Seq("0", "10k", "5m", "5m")(random.nextInt(4))
    private val oneLongIn = if (spills && kind.streams) 10 else 200
    private val keys = Seq(3, 50, 5000)(random.nextInt(3))
    private val counts = Seq(400 + random.nextInt(800), Seq(0, 1, 300)(random.nextInt(3)))

    /** A few values are longer than a page, and some do not compress. */
    def rows(map: Int): Vector[(Integer, String)] = {
      val random = new Random(seed + map + 1)
      Vector.fill(counts(map)) {
        val key = random.nextInt(keys) - 1
        val length = random.nextInt(if (random.nextInt(oneLongIn) == 0) 150000 else 40)
        val alphabet = if (random.nextBoolean()) 2 else 127
        val value = new java.lang.StringBuilder
        while (value.length < length) value.append((1 + random.nextInt(alphabet)).toChar)
        (if (key < 0) null else Integer.valueOf(key), value.toString)
      }
    }

    def shuffle(cluster: Cluster): ShuffleDependency[Integer, String, String] = {
      val conf = cluster.sc.getConf
      val maps = cluster.sc.parallelize(counts.indices, counts.size).mapPartitions { _ =>
        Writing.expectingWriter(ours = true)(rows(TaskContext.getPartitionId()).iterator)
      }
      new ShuffleDependency(
        maps,
        new HashPartitioner(partitions),
        if (kind.kryo) new KryoSerializer(conf) else new JavaSerializer(conf),
        aggregator = Some(HashSum).filter(_ => kind.combines),
        mapSideCombine = kind.combines
      )
    }

    def expected(partitionOf: Any => Int): Int => Seq[(Integer, String)] = {
      val all = counts.indices.flatMap(rows)
      val records =
        if (kind.combines) all.groupBy(_._1).mapValues(combined).toVector else all
      records.groupBy(record => partitionOf(record._1)).withDefaultValue(Vector.empty)
    }

    def recordsWritten: Int =
      if (kind.combines) counts.indices.map(rows(_).map(_._1).distinct.size).sum else counts.sum
  }

  /** A sum that changes if any value is lost or repeated, or is taken for a combiner. */
  private val HashSum = Aggregator[Integer, String, String](
    value => value.hashCode.toString,
    (sum, value) => (sum.toInt + value.hashCode).toString,
    (left, right) => (left.toInt + right.toInt).toString
  )

  private def combined(rows: Seq[(Integer, String)]): String = rows.map(_._2.hashCode).sum.toString
}
