package io.millrace.it

import java.math.BigDecimal
import java.util.Arrays

import io.millrace.columns.FirstByte
import io.millrace.differ.{Dice, Settings, SqlData, SqlGenerator}
import io.millrace.it.support.SqlShuffle.serializing
import io.millrace.spark.decode.Decoding
import io.millrace.spark.write.Encoding
import org.apache.spark.SparkStreams
import org.apache.spark.deploy.SparkInternals.isAtLeast
import org.apache.spark.sql.Row
import org.apache.spark.sql.types.StructType
import org.scalatest.funsuite.AnyFunSuite

/** The format knows nothing of Spark, so this gives it the rows that Spark really makes. */
class RowFramesSuite extends AnyFunSuite {
  private val firstSeed = sys.props.get("seed").fold(0L)(_.toLong)

  private val Seq(lz4, zstd) = Seq("lz4", "zstd").map(new SparkStreams(_, false))

  /** Gives the block, which must give the same bytes back. */
  private def roundTrip(fields: Int, plain: Array[Byte], spark: SparkStreams): Array[Byte] = {
    val (encoding, decoding) = (new Encoding(spark, Some(fields)), new Decoding(spark))
    try {
      val stored = encoding.block(plain)
      val same = decoding.block(stored).exists(Arrays.equals(_, plain))
      assert(same)
      stored
    } finally Seq(encoding, decoding).foreach(_.close())
  }

  test("rows of every SQL type come back byte for byte") {
    val seeds = firstSeed until firstSeed + 400
    info(s"Seeds ${seeds.head} to ${seeds.last}")
    val types = seeds
      .flatMap { seed =>
        val dice = new Dice(seed)
        val table = new SqlGenerator(dice, Settings(Map.empty), isAtLeast(4, 0))
          .table()
          .copy(rowsPerMap = dice.oneOf(1, 2, 9, 70, 600, 3000))
        val stored = withClue(s"seed $seed, ${table.ddl}: ") {
          val schema = StructType.fromDDL(table.ddl)
          val codec = if (dice.percent(25)) zstd else lz4
          roundTrip(schema.size, serializing(schema)(SqlData.rows(table, 0)), codec)
        }
        // Only the types that really went into a frame count.
        Some(table.ddl).filter(_ => stored.head == FirstByte.FRAME.toByte)
      }
      .mkString(", ")
    val onSpark4 = if (isAtLeast(4, 0)) Seq("variant", "string collate") else Nil
    val wanted = SqlData.Atoms ++ Seq("string", "array<", "map<", "struct<") ++ onSpark4
    assert(wanted.filterNot(name => types.contains(s" $name")).isEmpty)
  }

  // Taken as opaque bytes, these values would be no smaller than under LZ4.
  Seq[(String, Dice => Any)](
    ("struct<a: int, b: bigint, c: int>", d => Row(d.below(99), d.below(999).toLong, d.below(9))),
    ("array<bigint>", d => Vector.fill(d.below(9))(d.below(1000).toLong)),
    ("array<int>", d => Vector.fill(d.below(20))(d.below(100))),
    ("map<int, bigint>", d => (0 until d.below(5)).map(_ -> d.below(1000).toLong).toMap),
    ("decimal(38, 2)", d => BigDecimal.valueOf(d.below(100000) - 50000L, 2))
  ).foreach { case (kind, value) =>
    test(s"a column of $kind takes under half of LZ4's bytes") {
      val dice = new Dice(firstSeed)
      val plain = serializing(StructType.fromDDL(s"v $kind"))(Iterator.fill(5000)(Row(value(dice))))
      val (size, stock) = (roundTrip(1, plain, lz4).length, lz4.compress(plain).length)
      info(s"$size bytes, and $stock under LZ4")
      assert(size < stock / 2)
    }
  }
}
