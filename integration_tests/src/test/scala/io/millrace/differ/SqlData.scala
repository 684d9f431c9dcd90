package io.millrace.differ

import java.math.BigDecimal
import java.time.{Duration, Instant, LocalDate, LocalDateTime, Period}

import io.millrace.differ.SqlProgram._
import org.apache.spark.sql.Row
import org.apache.spark.unsafe.types.CalendarInterval

/** The rows of a `Table`. */
object SqlData {
  private val Values = Seq[(String, Int => Any)](
    ("void", _ => null),
    ("boolean", n => n % 2 == 0),
    ("tinyint", n => (n * 127).toByte),
    ("smallint", n => (n * 32767).toShort),
    ("int", n => n * Int.MaxValue),
    ("bigint", n => n * Long.MaxValue),
    ("float", n => double(n).toFloat),
    ("double", double),
    ("decimal(10, 2)", n => BigDecimal.valueOf(n - 3L, 2)),
    ("decimal(38, 10)", n => BigDecimal.valueOf(n - 3L).scaleByPowerOfTen(20)),
    ("binary", n => new Dice(n.toLong).bytes(if (n == 7) 40000 else n % 20)),
    ("date", n => LocalDate.ofEpochDay(n - 3L)),
    ("timestamp", n => Instant.ofEpochMilli(n * 1001L - 5000)),
    ("timestamp_ntz", n => LocalDateTime.of(1970, 1, 1, 0, 0).plusSeconds(n - 3L)),
    ("interval year to month", n => Period.ofMonths(n - 3)),
    ("interval day to second", n => Duration.ofMillis(n - 3L)),
    ("interval", n => new CalendarInterval(n, -n, n.toLong))
  )

  /** The types that every Spark has, apart from strings. */
  val Atoms: Seq[String] = Values.map(_._1)

  private val Patterns = Seq[(Series, (Long, Dice) => Any)](
    (Series("prices", "double"), (_, dice) => (dice.below(20000) - 500) / 100.0),
    (Series("around zero", "int"), (_, dice) => dice.between(-300, 300)),
    (Series("sorted", "int"), (id, _) => (id / 17).toInt - 5),
    (Series("ids", "bigint"), (id, dice) => (1L << 40) + id * 8 + dice.below(8)),
    (Series("multiples", "bigint"), (_, dice) => dice.below(500) * 1000000L),
    (Series("outliers", "bigint"), (id, dice) => if (dice.percent(2)) id << 45 else id % 9),
    (Series("sparse", "bigint"), (id, dice) => if (dice.percent(60)) null else (1L << 50) + id),
    (Series("codes", "string"), (_, dice) => dice.oneOf("AIR", "RAIL", "", "TRUCK")),
    (
      Series("sums", "decimal(38, 2)"),
      (_, dice) => BigDecimal.valueOf(dice.between(-999, 99999).toLong, 2)
    )
  )

  val AllSeries: Seq[Series] = Patterns.map(_._1)

  private val BySeries = (Patterns ++ SortData.Patterns).toMap
  private val ByName = Values.toMap

  def rows(table: Table, map: Int): Iterator[Row] = {
    val dice = new Dice(table.salt * 1000L + map)
    Iterator.tabulate(table.rowsPerMap) { row =>
      val id = map.toLong * table.rowsPerMap + row
      val key = value(table.key, dice.below(table.distinctKeys), table.ties)
      // Long values are among the first few, so large tables have few of them.
      val values = table.values.map {
        case series: Series => BySeries(series)(id, dice)
        case kind => value(kind, dice.below(16 + table.rowsPerMap), table.ties)
      }
      Row.fromSeq(List[Any](id, key) ::: values)
    }
  }

  /** The type's value of that number. The second ties with the first. */
  private def value(kind: Type, n: Int, ties: Boolean): Any = kind match {
    case _ if n == 3 => null
    case _ if n == 1 && !ties => value(kind, 0, ties)
    case Atom("variant") => variant(n)
    case Atom(name) => if (name.startsWith("string")) string(n) else ByName(name)(n)
    case series: Series => BySeries(series)(n.toLong, new Dice(n.toLong))
    case ArrayOf(element) => Vector.tabulate(n % 4)(i => value(element, n / 2 + i, ties))
    case MapOf(inner) => (0 until n % 3).map(i => i -> value(inner, n / 2 + i, ties)).toMap
    case StructOf(a, b) => Row(value(a, n, ties), value(b, n / 2, ties))
  }

  private def double(n: Int): Double = n match {
    case 0 => 0.0
    case 1 => -0.0
    case 2 => Double.NaN
    case 4 => Double.NegativeInfinity
    case _ => n / 4.0
  }

  private def string(n: Int): String = n match {
    case 0 => "tie"
    case 1 => "TIE"
    case 2 => ""
    case 4 => "żółć 日本"
    case 7 => "long " * 300
    case _ => s"text $n"
  }

  /** A variant of one byte. Spark 3 lacks the class. */
  private def variant(n: Int): Any = Class
    .forName("org.apache.spark.unsafe.types.VariantVal")
    .getConstructor(classOf[Array[Byte]], classOf[Array[Byte]])
    .newInstance(Array[Byte](12, n.toByte), Array[Byte](1, 0, 0))
}
