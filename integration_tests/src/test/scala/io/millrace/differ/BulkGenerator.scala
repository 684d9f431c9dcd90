package io.millrace.differ

import io.millrace.differ.BulkProgram._

/** Makes tables whose blocks compress differently, and a query that shuffles them. */
final class BulkGenerator(dice: Dice) {
  import dice._

  def program(): BulkProgram = {
    val query = weighted(
      6 -> Repartition,
      2 -> OrderBy,
      5 -> Join(weighted(3 -> Some("merge"), 1 -> Some("broadcast"), 2 -> None)),
      1 -> Union,
      1 -> Cached,
      1 -> Concurrent,
      3 -> OfObjects(grouped = percent(40))
    )
    val source = table()
    val skewFrom = oneOf(128, 256, 512)
    val wide = source.columns.map(_.count).sum > 20
    val conf = Map(
      "spark.sql.shuffle.partitions" -> partitions().toString,
      Plans.SkewThreshold -> s"${skewFrom}k",
      "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> s"${skewFrom / 4}k",
      "spark.sql.adaptive.coalescePartitions.parallelismFirst" -> "false"
    ) ++ setting(40, "spark.sql.adaptive.autoBroadcastJoinThreshold", "1k", "1m") ++
      // To compile code for hundreds of columns would take most of the time.
      (if (wide || percent(30)) SqlGenerator.Interpreted else Nil)
    BulkProgram(source, query, conf)
  }

  def partitions(): Int = weighted(4 -> between(1, 4), 6 -> between(5, 24), 1 -> 50, 1 -> 201)

  def table(): Table = {
    val where = weighted[Option[Where]](3 -> None, 2 -> Some(place()))
    def column(content: Content, count: Int) = Column(content, where.getOrElse(place()), count)
    val narrow = List.fill(between(1, 5))(column(short(), 1))
    val columns = weighted(
      12 -> narrow,
      1 -> List(column(oneOf(RandomDouble, SmallInt, Word, Price), oneOf(100, 300))),
      5 -> (column(long(), 1) :: narrow.tail)
    )
    val rowBytes = 20 + columns.map(each => each.count * each.content.bytes).sum
    val bytes = oneOf(1, 2, 4) * (if (rowBytes > 2000) 4000000 else 1000000)
    val maps = weighted(9 -> between(1, 4), 2 -> 8, 1 -> between(30, 70))
    val rows = (bytes / rowBytes / maps).max(1)
    val documents = columns.exists(_.content.isInstanceOf[Document])
    val run = if (documents) oneOf(5, 20, 200) else weighted(4 -> 1, 1 -> oneOf(10, 1000))
    Table(maps, rows, oneOf(3, 100, 100000), run, oneOf(0, 0, 17, 60), columns, below(1000))
  }

  private def short(): Content = weighted(
    14 -> oneOf(RowNumber, SmallInt, RandomLong, RandomDouble, Price, Word, HexId),
    2 -> Text(oneOf(25, 200)),
    1 -> TextOfKey(100),
    1 -> oneOf(Items, Tags)
  )

  private def long(): Content = weighted(
    4 -> Document(oneOf(1000, 10000, 40000, 100000)),
    1 -> TextOfKey(oneOf(2000, 20000)),
    1 -> Text(oneOf(3000, 200000)),
    1 -> Floats(oneOf(32, 768))
  )

  private def place(): Where = weighted(
    8 -> Everywhere,
    2 -> OutsideHotKey,
    1 -> InFirstMap,
    2 -> ForKeys(oneOf(10, 60)),
    2 -> AtStart(oneOf(5, 50)),
    1 -> AtEnd(oneOf(5, 50)),
    2 -> OneRowIn(oneOf(2, 20, 1000))
  )
}
