package io.millrace.it

import java.io.{ByteArrayInputStream, ByteArrayOutputStream}
import java.math.BigDecimal
import java.util.Arrays

import io.millrace.columns.{Compressor, Frame, FrameStream, FrameWriter}
import io.millrace.differ.{Dice, Settings, SqlData, SqlGenerator}
import net.jpountz.lz4.LZ4BlockOutputStream
import org.apache.spark.deploy.SparkInternals.isAtLeast
import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection
import org.apache.spark.sql.execution.UnsafeRowSerializer
import org.apache.spark.sql.types.StructType
import org.scalatest.funsuite.AnyFunSuite

/** The format knows nothing of Spark, so this gives it the rows that Spark really makes. */
class RowFramesSuite extends AnyFunSuite {
  private val firstSeed = sys.props.get("seed").fold(0L)(_.toLong)

  private def serialize(schema: StructType, rows: Iterator[Row]): Array[Byte] = {
    val convert = CatalystTypeConverters.createToCatalystConverter(schema)
    val project = UnsafeProjection.create(schema)
    val bytes = new ByteArrayOutputStream
    val out = new UnsafeRowSerializer(schema.size).newInstance().serializeStream(bytes)
    rows.foreach(row => out.writeValue(project(convert(row).asInstanceOf[InternalRow])))
    out.close()
    bytes.toByteArray
  }

  /** Gives the size of the frames, which must give the same bytes back. */
  private def roundTrip(fields: Int, plain: Array[Byte], compressor: Compressor): Int = {
    val stored = new ByteArrayOutputStream
    val writer = new FrameWriter(fields, compressor, stored)
    writer.write(plain, 0, plain.length)
    writer.flush()
    compressor.close()
    val frames = stored.toByteArray
    assert(frames.headOption.map(_ & 0xff).exists(Frame.startsWith))
    val same = Arrays.equals(new FrameStream(new ByteArrayInputStream(frames)).readAllBytes, plain)
    assert(same)
    frames.length
  }

  test("rows of every SQL type come back byte for byte") {
    val seeds = firstSeed until firstSeed + 200
    info(s"Seeds ${seeds.head} to ${seeds.last}")
    val types = seeds
      .map { seed =>
        val dice = new Dice(seed)
        val table = new SqlGenerator(dice, Settings(Map.empty), isAtLeast(4, 0))
          .table()
          .copy(rowsPerMap = dice.oneOf(1, 2, 9, 70, 600, 3000))
        withClue(s"seed $seed, ${table.ddl}: ") {
          val schema = StructType.fromDDL(table.ddl)
          val compressor = if (dice.percent(25)) Compressor.zstd(1) else Compressor.lz4()
          roundTrip(schema.size, serialize(schema, SqlData.rows(table, 0)), compressor)
        }
        table.ddl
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
      val plain = serialize(StructType.fromDDL(s"v $kind"), Iterator.fill(5000)(Row(value(dice))))
      val lz4 = new ByteArrayOutputStream
      val out = new LZ4BlockOutputStream(lz4, 32 * 1024)
      out.write(plain)
      out.close()
      val size = roundTrip(1, plain, Compressor.lz4())
      info(s"$size bytes, and ${lz4.size} under LZ4")
      assert(size < lz4.size / 2)
    }
  }
}
