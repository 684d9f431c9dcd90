package io.millrace.differ

import io.millrace.differ.SqlProgram._

/** A chain of steps over a table. Each step keeps its columns: a unique id, a key, and values. */
final case class SqlProgram(table: Table, steps: List[Step], ending: Ending, conf: Conf)
    extends Program {

  override def orderFree: SqlProgram = SqlProgram(
    table.copy(ties = false),
    steps.flatMap {
      case ByRange(partitions) => Some(ByKey(partitions))
      case RoundRobin(partitions) => Some(ByKey(partitions))
      case OrderBy => Some(Window)
      case SortBy(keys, _) => Some(Rank(keys))
      case Aggregate("first", grouped) => Some(Aggregate("max", grouped))
      case Limit(_) | Sample => None
      case step => Some(step)
    },
    if (ending == FailFetch) ending else Collect,
    conf
  )

  override def combinesOrSorts: Boolean = steps.exists {
    case OrderBy | Window | SortBy(_, _) | Rank(_) | JoinOnKey => true
    case Aggregate(_, _) | Join(_) | RoundRobin(_) => true
    case _ => false
  }

  override def hasBadPartitioner: Boolean = false

  override def stopsEarly: Boolean =
    ending.isInstanceOf[Take] || steps.exists(_.isInstanceOf[Limit])

  override def describe: Seq[String] = Case.lines("SQL setting", conf) ++ Seq(
    s"table: ${table.maps} maps of ${table.rowsPerMap} rows, ${table.distinctKeys} keys, " +
      s"salt ${table.salt}${if (table.ties) "" else ", no ties"}",
    s"columns: ${table.ddl}",
    s"values: ${table.values.mkString(", ")}"
  ) ++ steps.map(step => s"step: $step") :+ s"ending: $ending"
}

object SqlProgram {

  /**
   * @param ties
   *   whether it has values that differ but compare as equal, such as 0.0 and -0.0
   */
  final case class Table(
      maps: Int,
      rowsPerMap: Int,
      key: Type,
      distinctKeys: Int,
      values: List[Type],
      salt: Int,
      ties: Boolean = true
  ) {
    def valueColumns: List[(String, Type)] =
      values.zipWithIndex.map { case (kind, i) => s"v$i" -> kind }

    def ddl: String = (("id" -> Atom("bigint")) :: ("k" -> key) :: valueColumns)
      .map { case (name, kind) => s"$name ${kind.ddl}" }
      .mkString(", ")
  }

  sealed abstract class Type(val ddl: String, val orderable: Boolean)
      extends Product
      with Serializable
  final case class Atom(name: String) extends Type(name, name != "interval" && name != "variant")

  /** Values that follow a pattern, for which a column frame has a form. */
  final case class Series(pattern: String, sqlType: String) extends Type(sqlType, true)
  final case class ArrayOf(element: Type) extends Type(s"array<${element.ddl}>", element.orderable)
  final case class MapOf(value: Type) extends Type(s"map<int, ${value.ddl}>", false)
  final case class StructOf(a: Type, b: Type)
      extends Type(s"struct<a: ${a.ddl}, b: ${b.ddl}>", a.orderable && b.orderable)

  sealed trait Step extends Product with Serializable
  final case class RoundRobin(partitions: Int) extends Step
  final case class ByKey(partitions: Int) extends Step
  final case class ByRange(partitions: Int) extends Step
  final case class Aggregate(function: String, grouped: Boolean) extends Step
  final case class Join(hint: Option[String]) extends Step
  case object OrderBy extends Step
  case object Window extends Step

  /** The keys are SQL. Ties are left open, so their order counts. */
  final case class SortBy(keys: List[String], global: Boolean) extends Step
  final case class Rank(keys: List[String]) extends Step
  case object JoinOnKey extends Step
  final case class Limit(count: Int) extends Step
  case object Sample extends Step
  case object FailTask extends Step

  sealed trait Ending extends Product with Serializable
  case object Collect extends Ending
  final case class Take(count: Int) extends Ending

  /** Collects, after a fetch failure in the last stage. */
  case object FailFetch extends Ending

  /** Keeps each row's `getBytes` until its partition ends. */
  case object KeepBytes extends Ending

  /** Keeps each row's fields, which point into it. Spark allows that for a block's last row. */
  case object KeepFields extends Ending

  /** The same, for the row itself. */
  case object KeepRows extends Ending
}
