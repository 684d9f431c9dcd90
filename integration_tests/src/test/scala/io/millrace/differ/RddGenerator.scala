package io.millrace.differ

import io.millrace.differ.RddProgram._

/** Makes a chain of RDD shuffles. */
final class RddGenerator(dice: Dice, settings: Settings) {
  import dice._

  def program(): RddProgram = {
    val chain = List.fill(weighted(60 -> 1, 30 -> 2, 10 -> 3))(shuffle() :: afterShuffle()).flatten
    val (before, after) = chain.splitAt(below(chain.size + 1))
    val steps = weighted(
      92 -> chain,
      6 -> (before ::: FailTask(oneOf(0, 1, 5, 1000)) :: after),
      2 -> (chain.head :: FailFetch(oneOf(0, 1, 1000)) :: chain.tail)
    )
    val ending = weighted(88 -> Collect, 8 -> Take(between(1, 20)), 4 -> CountUpTo(between(0, 3)))
    RddProgram(input(), steps, ending)
  }

  private def input(): Input = {
    val rows = Generator.rowsPerMap(dice, settings, many = 60000)
    val values = weighted(
      40 -> Numbers,
      25 -> Texts,
      20 -> Oddities,
      5 -> OneReusedObject,
      (if (rows <= 12) 10 else 0) -> LargeArrays
    )
    val keys = oneOf(Ints, Words, Words, Doubles, MixedNumbers, CollidingKeys, Pairs)
    Input(between(1, 3), rows, keys, oneOf(1, 4, 12, rows + 1, 4 * rows + 1), values, below(1000))
  }

  private def shuffle(): Shuffle = {
    val raw = Raw(oneOf(NoAggregator, ReduceSide, BothSides), percent(60), percent(8))
    val operation = weighted(
      3 -> ReduceByKey,
      2 -> CombineByKey,
      2 -> GroupByKey,
      2 -> Distinct,
      2 -> SortByKey,
      1 -> Join,
      1 -> Cogroup,
      2 -> PartitionBy,
      2 -> Repartition,
      6 -> raw
    )
    val partitions = weighted(
      250 -> 1,
      660 -> between(2, 4),
      50 -> between(5, 40),
      35 -> oneOf(200, 201),
      Generator.widest(settings) -> oneOf(2001, 50000)
    )
    val placement = operation match {
      case Distinct | SortByKey | Repartition => Hashed
      case _ => weighted(88 -> Hashed, 6 -> AllInLast, 3 -> Signed, 3 -> OneBeyond)
    }
    Shuffle(operation, partitions, placement)
  }

  private def afterShuffle(): List[Step] =
    weighted(82 -> Nil, 7 -> List(Sample), 5 -> List(ZipWithIndex), 6 -> List(TakeOfEach(below(4))))
}
