package io.millrace.differ

import io.millrace.differ.SqlProgram._

/** Makes a sort of enough rows for sorted runs, by keys of every kind. */
final class SortGenerator(dice: Dice, spark4: Boolean) {
  import dice._

  def program(conf: Conf): SqlProgram = {
    val source = table()
    val sort = weighted[Step](
      4 -> SortBy(keys(source), global = false),
      2 -> SortBy(keys(source), global = true),
      1 -> Rank(keys(source)),
      1 -> JoinOnKey
    )
    val before = weighted(1 -> Nil, 1 -> List(RoundRobin(between(1, 2))))
    val after = weighted(9 -> Nil, 1 -> List(Limit(between(1, 400))))
    SqlProgram(source, before ::: sort :: after, weighted(9 -> Collect, 1 -> Take(5)), conf)
  }

  def table(): Table = {
    val rows = weighted(9 -> between(300, 900), 1 -> between(2000, 6000))
    val values = List.fill(between(1, 3))(column(depth = 2))
    Table(between(1, 2), rows, column(depth = 1), oneOf(3, 40, 4 * rows), values, below(1000))
  }

  /** In SQL. */
  def keys(table: Table): List[String] = {
    val columns = "k" :: table.valueColumns.map(_._1)
    val chosen = List.fill(between(1, 4))(oneOf(columns: _*)).distinct.map(key)
    // Spark never reaches the last of these, since no two ids tie.
    val throwing = List("id % 3", "-id", "if(id % 100 = 99, raise_error('reached'), id)")
    (chosen ++ weighted(9 -> Nil, 1 -> throwing)).map { key =>
      s"$key ${oneOf("asc", "desc")} nulls ${oneOf("first", "last")}"
    }
  }

  private def key(column: String): String = weighted(
    14 -> column,
    2 -> s"if(id % 5 = 0, null, $column)",
    1 -> s"hash($column) % 5",
    1 -> s"string($column)",
    1 -> s"struct($column, id % 3)"
  )

  private def column(depth: Int): Type =
    if (depth > 0 && percent(20))
      weighted(4 -> StructOf(column(depth - 1), column(depth - 1)), 1 -> ArrayOf(column(0)))
    else
      weighted(
        14 -> oneOf(SortData.Everywhere: _*),
        4 -> Series("edges", "string"),
        2 -> oneOf(SqlData.AllSeries: _*),
        (if (spark4) 1 else 0) -> oneOf(SortData.Collated: _*)
      )
}
