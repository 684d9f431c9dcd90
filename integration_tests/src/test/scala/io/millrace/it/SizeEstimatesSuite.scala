package io.millrace.it

import java.util.Arrays

import io.millrace.differ.{BulkData, BulkGenerator, Dice, SizeJudge}
import io.millrace.it.support.SqlShuffle
import io.millrace.spark.decode.Decoding
import io.millrace.spark.write.Encoding
import org.apache.spark.SparkStreams
import org.scalatest.funsuite.AnyFunSuite

/** The writer's compression beside Spark's codecs, on the differ's tables. No Spark runs. */
class SizeEstimatesSuite extends AnyFunSuite {
  private val first = sys.props.get("seed").fold(0L)(_.toLong)
  private val seeds = first until first + sys.props.get("seeds").fold(60)(_.toInt)
  private val codecs =
    Seq("lz4", "lzf", "snappy", "zstd").map(name => name -> new SparkStreams(name, false))

  private case class Bytes(stock: Long, stored: Long, reported: Long) {
    def +(other: Bytes) =
      Bytes(stock + other.stock, stored + other.stored, reported + other.reported)
  }

  private def write(spark: SparkStreams, fields: Int, blocks: Seq[Array[Byte]]): Seq[Bytes] = {
    val (encoding, decoding) = (new Encoding(spark, Some(fields)), new Decoding(spark))
    try
      blocks.map { plain =>
        if (plain.isEmpty) Bytes(0, 0, 0)
        else {
          val (stored, saved) = encoding.frames(plain)
          val comesBack = decoding.block(stored).exists(Arrays.equals(_, plain))
          assert(comesBack)
          Bytes(spark.compress(plain).length.toLong, stored.length.toLong, stored.length + saved)
        }
      }
    finally Seq(encoding, decoding).foreach(_.close())
  }

  /** For each seed and codec, the bytes of each partition. */
  private lazy val shuffles: Seq[(String, Seq[Bytes])] = seeds.flatMap { seed =>
    val generator = new BulkGenerator(new Dice(seed))
    val (table, partitions) = (generator.table(), generator.partitions())
    val schema = BulkData.schema(table)
    val serialize = SqlShuffle.serializing(schema)
    val maps = (0 until table.maps).map { map =>
      val rows = BulkData.rows(table, map).toVector.groupBy(row => (row.getInt(0) + 1) % partitions)
      (0 until partitions).map(partition => serialize(rows.getOrElse(partition, Nil).iterator))
    }
    codecs.map { case (name, spark) =>
      s"seed $seed, $name, $partitions partitions of $table" ->
        maps.map(write(spark, schema.size, _)).transpose.map(_.reduce(_ + _))
    }
  }

  test("each partition of 64 KiB or more is reported within 20% of what Spark's codec stores") {
    val large = shuffles.flatMap(_._2).filter(each => each.stock >= SizeJudge.LeastBytes)
    val ratios = large.map(each => each.reported.toDouble / each.stock).sorted
    info(f"${ratios.size} partitions, from ${ratios.head}%.2f to ${ratios.last}%.2f")
    assert(large.count(each => each.stored < each.stock * 0.8) > large.size / 4, "too few frames")
    val wrong = shuffles.flatMap { case (name, partitions) =>
      partitions.find(p => SizeJudge.isMisreported(p.stock, p.reported)).map(p => s"$p: $name")
    }
    if (wrong.nonEmpty) fail(wrong.mkString("\n"))
  }

  test("no shuffle takes over 5% more bytes than under Spark's codec") {
    val wrong = shuffles.flatMap { case (name, partitions) =>
      val all = partitions.reduce(_ + _)
      Some(s"$all: $name").filter(_ => SizeJudge.writesTooMuch(all.stock, all.stored))
    }
    if (wrong.nonEmpty) fail(wrong.mkString("\n"))
  }
}
