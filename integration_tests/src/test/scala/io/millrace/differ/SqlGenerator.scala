package io.millrace.differ

import io.millrace.differ.SqlProgram._

/** Makes a chain of SQL shuffles. */
final class SqlGenerator(dice: Dice, settings: Settings, spark4: Boolean) {
  import dice._

  def program(): SqlProgram =
    if (percent(8)) {
      // One shuffle of one row for each map, so that every row is the last of its block.
      val source = table().copy(maps = between(2, 6), rowsPerMap = 1)
      SqlProgram(source, List(repartition()), oneOf(KeepFields, KeepRows), conf())
    } else {
      val steps = List.fill(weighted(75 -> 1, 22 -> 2, 3 -> 3))(shuffle() :: afterShuffle())
      val ending =
        weighted(60 -> Collect, 28 -> KeepBytes, 9 -> Take(between(1, 10)), 3 -> FailFetch)
      SqlProgram(table(), steps.flatten, ending, conf())
    }

  def sort(): SqlProgram = new SortGenerator(dice, spark4).program(conf())

  def table(): Table = {
    // A column takes its forms only in a block of many rows.
    val patterned = percent(40)
    val rows =
      if (patterned) between(100, 800).min(settings.recordsPerSpill.fold(Int.MaxValue)(_ * 8))
      else Generator.rowsPerMap(dice, settings, many = 10000)
    val key = Some(column(depth = 1)).filter(_.orderable).getOrElse(Atom("int"))
    val values = List.fill(below(4))(column(depth = 2)) ++
      List.fill(if (patterned) between(1, 4) else 0)(oneOf(SqlData.AllSeries: _*))
    val maps = if (rows <= 12 && percent(30)) between(4, 8) else between(1, 3)
    Table(maps, rows, key, oneOf(1, 4, 12, 4 * rows + 1), values, below(1000))
  }

  private def column(depth: Int): Type =
    if (depth == 0 || percent(70)) atom()
    else {
      val inner = column(depth - 1)
      oneOf(ArrayOf(inner), MapOf(inner), StructOf(inner, column(depth - 1)))
    }

  private def atom(): Type = {
    val onlySpark4 = if (spark4) 1 else 0
    Atom(
      weighted(
        14 -> oneOf(SqlData.Atoms: _*),
        3 -> "string",
        3 * onlySpark4 -> oneOf("string collate utf8_lcase", "string collate unicode_ci"),
        onlySpark4 -> "variant"
      )
    )
  }

  private def shuffle(): Step = weighted(
    9 -> repartition(),
    6 -> Aggregate(oneOf("min", "max", "first"), grouped = percent(55)),
    2 -> Join(oneOf(Some("merge"), Some("shuffle_hash"), None)),
    2 -> OrderBy,
    1 -> Window
  )

  private def repartition(): Step = {
    val partitions = weighted(
      350 -> 1,
      605 -> between(2, 4),
      40 -> oneOf(200, 201),
      Generator.widest(settings) -> 2001
    )
    weighted(2 -> RoundRobin(partitions), 3 -> ByKey(partitions), 1 -> ByRange(partitions))
  }

  private def afterShuffle(): List[Step] =
    weighted(86 -> Nil, 5 -> List(Limit(between(1, 9))), 4 -> List(Sample), 5 -> List(FailTask))

  private def conf(): Conf = {
    // The plan then follows the sizes of blocks, which only plain blocks must share.
    val bySize = if (settings.plainBlocks) 40 else 0
    (if (percent(60)) SqlGenerator.Interpreted else Map.empty[String, String]) ++
      setting(100, "spark.sql.shuffle.partitions", "1", "2", "3", "5") ++
      setting(50, "spark.sql.adaptive.enabled", "false") ++
      setting(15, "spark.sql.adaptive.fetchShuffleBlocksInBatch", "false") ++
      setting(bySize, "spark.sql.adaptive.coalescePartitions.minPartitionSize", "200b") ++
      setting(20, "spark.sql.execution.sortBeforeRepartition", "false")
  }
}

object SqlGenerator {
  val Interpreted: Conf = Map(
    "spark.sql.codegen.wholeStage" -> "false",
    "spark.sql.codegen.factoryMode" -> "NO_CODEGEN"
  )
}
