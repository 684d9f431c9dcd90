package io.millrace.differ

import java.math.{BigDecimal, BigInteger}
import java.time.{Duration, Instant, LocalDate, LocalDateTime, Period, ZoneOffset}

import io.millrace.differ.SqlProgram.Series

/** Values of each type that a packed key could get wrong, among random ones, with many ties. */
object SortData {
  private val Pieces =
    Seq("", "\u0000", "a", "A", "ab", "abcdefg", "é", "\uffff", "😀", "the same long start, " * 3)

  private val Doubles = Seq(0.0, -0.0, 1.0, -1.0, Double.NaN) ++
    Seq(0x7ff0000000000001L, 0xfff8000000000000L).map(java.lang.Double.longBitsToDouble) ++
    Seq(Double.MinPositiveValue, Double.MaxValue, Double.PositiveInfinity).flatMap(x => Seq(x, -x))

  private val ByType = Seq[(String, Dice => Any)](
    ("void", _ => null),
    ("boolean", _.percent(50)),
    ("tinyint", number(_, 8).toByte),
    ("smallint", number(_, 16).toShort),
    ("int", number(_, 32).toInt),
    ("bigint", number(_, 64)),
    ("float", double(_).toFloat),
    ("double", double),
    ("decimal(9, 2)", decimal(_, 9, 2)),
    ("decimal(18, 0)", decimal(_, 18, 0)),
    ("decimal(19, 4)", decimal(_, 19, 4)),
    ("decimal(38, 10)", decimal(_, 38, 10)),
    ("string", string),
    ("binary", dice => Array.fill(dice.below(18))(dice.oneOf[Byte](0, 0, 0, 0, 1, 127, -128, -1))),
    ("date", dice => LocalDate.ofEpochDay(number(dice, 20))),
    ("timestamp", instant),
    ("timestamp_ntz", dice => LocalDateTime.ofInstant(instant(dice), ZoneOffset.UTC)),
    ("interval year to month", dice => Period.ofMonths(number(dice, 32).toInt)),
    ("interval day to second", dice => Duration.ofNanos(number(dice, 50) * 1000))
  )

  private def series(sqlType: String, value: Dice => Any): (Series, (Long, Dice) => Any) =
    (Series("edges", sqlType), (_, dice) => if (dice.percent(8)) null else value(dice))

  /** Of the types that every Spark has. */
  val Everywhere: Seq[Series] = ByType.map { case (name, _) => Series("edges", name) }

  val Collated: Seq[Series] =
    Seq("utf8_lcase", "utf8_binary_rtrim").map(name => Series("edges", s"string collate $name"))

  val Patterns: Seq[(Series, (Long, Dice) => Any)] =
    ByType.map { case (name, value) => series(name, value) } ++
      Collated.map(each => series(each.sqlType, dice => string(dice) + " " * dice.below(2)))

  /** Of so many bits: near zero, near either end, or of a random length. */
  private def number(dice: Dice, bits: Int): Long = dice.below(4) match {
    case 0 => dice.between(-2, 2).toLong
    case 1 => (Long.MinValue >> (64 - bits)) + dice.below(2)
    case 2 => (Long.MaxValue >> (64 - bits)) - dice.below(2)
    case _ => dice.long() >> (64 - dice.between(1, bits))
  }

  private def double(dice: Dice): Double =
    if (dice.percent(70)) dice.oneOf(Doubles: _*) else number(dice, 40) / 8.0

  private def instant(dice: Dice): Instant = Instant.EPOCH.plusNanos(number(dice, 53) * 1000)

  private def decimal(dice: Dice, precision: Int, scale: Int): BigDecimal = {
    val largest = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE)
    val near = BigInteger.ONE.shiftLeft(dice.oneOf(0, 7, 8, 63, 64, 65, dice.below(128)))
    val size = near.add(BigInteger.valueOf(dice.between(-1, 1).toLong)).min(largest)
    new BigDecimal(if (dice.percent(50)) size.negate else size, scale)
  }

  private def string(dice: Dice): String = Seq.fill(dice.below(5))(dice.oneOf(Pieces: _*)).mkString
}
