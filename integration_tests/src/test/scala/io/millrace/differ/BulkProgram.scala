package io.millrace.differ

import io.millrace.differ.BulkProgram._

/** One query over megabytes of rows, enough for sizes and plans to count. */
final case class BulkProgram(table: Table, query: Query, conf: Conf) extends Program {

  /** Its answer is a sum over all rows. */
  override def orderFree: BulkProgram = this
  override def combinesOrSorts: Boolean = false
  override def hasBadPartitioner: Boolean = false
  override def stopsEarly: Boolean = false
  override def tasksFollowSizes: Boolean = true

  override def describe: Seq[String] = Case.lines("SQL setting", conf) ++ Seq(
    s"table: ${table.maps} maps of ${table.rowsPerMap} rows, ${table.keys} keys in runs of " +
      s"${table.run}, ${table.hotPercent}% with the hot key, salt ${table.salt}"
  ) ++ table.columns.map(column => s"column: $column") :+ s"query: $query"
}

object BulkProgram {

  /** @param run how many rows in a row have one key, as after `explode` */
  final case class Table(
      maps: Int,
      rowsPerMap: Int,
      keys: Int,
      run: Int,
      hotPercent: Int,
      columns: List[Column],
      salt: Int
  )

  /** So many columns alike. Outside `where`, they are zero or empty. */
  final case class Column(content: Content, where: Where, count: Int = 1)

  /** @param bytes about what it adds to a row */
  sealed abstract class Content(val ddl: String, val bytes: Int) extends Product with Serializable
  case object RowNumber extends Content("bigint", 8)
  case object SmallInt extends Content("int", 8)
  case object RandomLong extends Content("bigint", 8)
  case object RandomDouble extends Content("double", 8)
  case object Price extends Content("double", 8)
  case object Word extends Content("string", 16)
  case object HexId extends Content("string", 40)
  final case class Text(length: Int) extends Content("string", 8 + length)

  /** One text for all rows of a run. */
  final case class Document(length: Int) extends Content("string", 8 + length)

  /** One of a few texts, by the key. */
  final case class TextOfKey(length: Int) extends Content("string", 8 + length)
  final case class Floats(length: Int) extends Content("array<float>", 24 + 4 * length)
  case object Items extends Content("array<struct<n: int, name: string>>", 150)
  case object Tags extends Content("map<string, int>", 100)

  sealed trait Where extends Product with Serializable
  case object Everywhere extends Where
  case object OutsideHotKey extends Where
  case object InFirstMap extends Where
  final case class ForKeys(percent: Int) extends Where
  final case class AtStart(percent: Int) extends Where
  final case class AtEnd(percent: Int) extends Where
  final case class OneRowIn(rows: Int) extends Where

  sealed trait Query extends Product with Serializable
  case object Repartition extends Query
  case object OrderBy extends Query

  /** With a table of the keys. Adaptive execution may split a partition, or turn to a broadcast. */
  final case class Join(hint: Option[String]) extends Query

  /** With the same table under another salt. */
  case object Union extends Query

  /** A shuffle's output is cached, and read twice. */
  case object Cached extends Query

  /** Three jobs at once. */
  case object Concurrent extends Query

  /** The rows as an RDD of objects. */
  final case class OfObjects(grouped: Boolean) extends Query
}
