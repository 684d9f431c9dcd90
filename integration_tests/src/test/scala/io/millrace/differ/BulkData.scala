package io.millrace.differ

import scala.collection.mutable

import io.millrace.differ.BulkProgram._
import org.apache.spark.sql.Row
import org.apache.spark.sql.types.StructType

/** The rows of a `BulkProgram`: a key, and then its columns. */
object BulkData {
  private val HotKey = -1

  private val Words = {
    val dice = new Dice(0)
    Vector.fill(2000)(Seq.fill(dice.between(2, 9))(('a' + dice.below(26)).toChar).mkString)
  }

  private def spread(table: Table) = table.columns.flatMap(each => List.fill(each.count)(each))

  def schema(table: Table): StructType = StructType.fromDDL(
    ("k int" :: spread(table).zipWithIndex.map { case (each, i) => s"v$i ${each.content.ddl}" })
      .mkString(", ")
  )

  def rows(table: Table, map: Int): Iterator[Row] = {
    val dice = new Dice(table.salt * 1000L + map)
    val columns = spread(table)
    val ofRun, ofKey = mutable.Map.empty[(Int, Int), String]
    var key = 0
    Iterator.tabulate(table.rowsPerMap) { row =>
      if (row % table.run == 0) {
        key = if (dice.percent(table.hotPercent)) HotKey else dice.below(table.keys)
        ofRun.clear()
      }
      val percent = 100L * row / table.rowsPerMap
      def holds(where: Where) = where match {
        case Everywhere => true
        case OutsideHotKey => key != HotKey
        case InFirstMap => map == 0
        case ForKeys(share) => 100L * key < share.toLong * table.keys
        case AtStart(share) => percent < share
        case AtEnd(share) => percent >= 100 - share
        case OneRowIn(rows) => dice.below(rows) == 0
      }
      def value(content: Content): Any = content match {
        case RowNumber => map.toLong * table.rowsPerMap + row
        case SmallInt => dice.below(100)
        case RandomLong => dice.long()
        case RandomDouble => dice.long().toDouble / Long.MaxValue
        case Price => dice.below(100000) / 100.0
        case Word => Words(dice.below(20))
        case HexId => dice.long().toHexString + dice.long().toHexString
        case Text(length) => text(dice, dice.between(length / 2, length * 3 / 2))
        case Document(length) => ofRun.getOrElseUpdate((0, length), text(dice, length))
        case TextOfKey(length) =>
          ofKey.getOrElseUpdate((key % 50, length), text(new Dice(key % 50L), length))
        case Floats(length) => Vector.fill(length)(dice.long().toFloat / Long.MaxValue)
        case Items => Vector.fill(dice.below(7))(Row(dice.below(50), Words(dice.below(300))))
        case Tags => (0 until dice.below(5)).map(Words(_) -> dice.below(1000)).toMap
      }
      Row.fromSeq(
        key :: columns.map(c => if (holds(c.where)) value(c.content) else zero(c.content))
      )
    }
  }

  private def zero(content: Content): Any = content.ddl.takeWhile(_ != '<') match {
    case "int" => 0
    case "bigint" => 0L
    case "double" => 0.0
    case "string" => ""
    case "array" => Nil
    case _ => Map.empty[String, Int]
  }

  private def text(dice: Dice, length: Int): String = {
    val words = new StringBuilder
    while (words.length < length) words.append(Words(dice.below(1 + dice.below(2000)))).append(' ')
    words.substring(0, length)
  }
}
