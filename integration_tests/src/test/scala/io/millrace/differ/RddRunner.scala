package io.millrace.differ

import scala.collection.mutable.ArrayBuffer

import io.millrace.differ.Jobs.collect
import io.millrace.differ.RddData.{KeyOrdering, Placer}
import io.millrace.differ.RddProgram._
import org.apache.spark.{Aggregator, SparkContext}
import org.apache.spark.rdd.{PartitionPruningRDD, RDD, ShuffledRDD}

/** Runs an `RddProgram`. */
object RddRunner {
  private type Rows = RDD[(Any, Any)]
  private type Group = ArrayBuffer[Any]

  private implicit val ordering: Ordering[Any] = KeyOrdering

  private val Appender = Aggregator[Any, Any, Any](
    value => ArrayBuffer[Any](value),
    (group, value) => group.asInstanceOf[Group] += value,
    (group, more) => group.asInstanceOf[Group] ++= more.asInstanceOf[Group]
  )

  def run(sc: SparkContext, program: RddProgram): Records = {
    val input = program.input
    val source = Jobs.source(sc, input.maps)(RddData.rows(input, _))
    val rows = program.steps.foldLeft(source)(apply(_, _, input))
    program.ending match {
      case Take(count) => Records.of(0, rows.take(count).toVector)
      case CountUpTo(count) => collect(rows.mapPartitions(all => Iterator(all.take(count).size)))
      case Collect =>
        val sorted = program.steps.lastOption.exists {
          case Shuffle(Raw(_, keyOrdering, _), partitions, _) => keyOrdering && partitions <= 4
          case _ => false
        }
        // Sorted keys have an order even where records have none.
        if (sorted) collect(rows.mapPartitions(withKeyRanks)) else collect(rows)
    }
  }

  private def withKeyRanks(rows: Iterator[(Any, Any)]): Iterator[(Int, (Any, Any))] = {
    var previous: Any = null
    var rank = 0
    rows.map { row =>
      rank += KeyOrdering.compare(row._1, previous).signum
      previous = row._1
      (rank, row)
    }
  }

  private def apply(rows: Rows, step: Step, input: Input): Rows = step match {
    case shuffle: Shuffle => inFewTasks(shuffled(rows, shuffle, input))
    case Sample => rows.sample(withReplacement = false, 0.5, input.salt.toLong)
    case ZipWithIndex => rows.zipWithIndex().map { case ((key, value), i) => (key, (value, i)) }
    case TakeOfEach(count) => rows.mapPartitions(_.take(count))
    case FailTask(afterRecords) => Retries.failTask(rows, afterRecords)
    case FailFetch(afterRecords) => Retries.failFetch(rows, afterRecords)
  }

  private def shuffled(rows: Rows, shuffle: Shuffle, input: Input): Rows = {
    val partitions = shuffle.partitions
    val placer = new Placer(shuffle.placement, partitions)
    def other: Rows =
      rows.context.parallelize((0 until 6).map(n => (RddData.key(input.keys, n), n: Any)), 1)
    val result = shuffle.operation match {
      case ReduceByKey =>
        rows.mapValues(Rendering.orderFree(_).hashCode.toLong).reduceByKey(placer, _ + _)
      case CombineByKey =>
        import Appender._
        rows.combineByKeyWithClassTag[Any](createCombiner, mergeValue, mergeCombiners, placer)
      case GroupByKey => rows.groupByKey(placer)
      case Distinct => rows.keys.distinct(partitions).map(key => (key, 1))
      case SortByKey => rows.sortByKey(ascending = input.salt % 2 == 0, partitions)
      case Join => rows.fullOuterJoin(other, placer)
      case Cogroup => rows.cogroup(other, placer)
      case PartitionBy => rows.partitionBy(placer)
      case Repartition => rows.repartition(partitions)
      case Raw(combining, keyOrdering, ownSerializer) =>
        val raw = new ShuffledRDD[Any, Any, Any](rows, placer)
        if (combining != NoAggregator) raw.setAggregator(Appender)
        if (keyOrdering) raw.setKeyOrdering(KeyOrdering)
        if (ownSerializer) raw.setSerializer(new TrailerSerializer(rows.context.getConf))
        raw.setMapSideCombine(combining == BothSides)
    }
    result.asInstanceOf[Rows]
  }

  /** Tasks take most of the time. Of thousands of partitions, both ends and a sample are read. */
  private def inFewTasks(rows: Rows): Rows = {
    val count = rows.getNumPartitions
    if (count <= 4) rows
    else if (count <= 1000) rows.coalesce(2)
    else {
      val some = (i: Int) => i < 100 || i >= count - 100 || i % (count / 100) == 0
      PartitionPruningRDD.create(rows, some).coalesce(2)
    }
  }
}
