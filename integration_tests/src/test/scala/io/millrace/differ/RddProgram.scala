package io.millrace.differ

import io.millrace.differ.RddProgram._

/** A chain of steps over pairs of a key and a value. */
final case class RddProgram(input: Input, steps: List[Step], ending: Ending) extends Program {
  private def shuffles = steps.collect { case shuffle: Shuffle => shuffle }

  override def orderFree: RddProgram = RddProgram(
    input.copy(
      // Which of these keys are equal depends on the table that they meet in.
      keys = if (input.keys == Doubles || input.keys == MixedNumbers) Ints else input.keys,
      values = if (input.values == OneReusedObject) Numbers else input.values
    ),
    steps.flatMap {
      case Shuffle(Repartition, partitions, _) => Some(Shuffle(PartitionBy, partitions))
      case Shuffle(SortByKey, partitions, _) => Some(Shuffle(Raw(NoAggregator, true), partitions))
      case Sample | ZipWithIndex | TakeOfEach(_) => None
      case step => Some(step)
    },
    ending match {
      case Take(count) => CountUpTo(count)
      case other => other
    }
  )

  override def combinesOrSorts: Boolean = shuffles.map(_.operation).exists {
    case PartitionBy | Repartition | Raw(NoAggregator, false, _) => false
    case _ => true
  }

  override def hasBadPartitioner: Boolean =
    shuffles.exists(shuffle => shuffle.placement == Signed || shuffle.placement == OneBeyond)

  override def stopsEarly: Boolean = ending != Collect || steps.exists(_.isInstanceOf[TakeOfEach])

  override def describe: Seq[String] =
    s"input: ${input.maps} maps of ${input.rowsPerMap} ${input.values}, " +
      s"under ${input.distinctKeys} ${input.keys}, salt ${input.salt}" ::
      steps.map(step => s"step: $step") ::: List(s"ending: $ending")
}

object RddProgram {
  final case class Input(
      maps: Int,
      rowsPerMap: Int,
      keys: Keys,
      distinctKeys: Int,
      values: Values,
      salt: Int
  )

  sealed trait Keys extends Product with Serializable
  case object Ints extends Keys
  case object Words extends Keys
  case object Doubles extends Keys
  case object MixedNumbers extends Keys
  case object CollidingKeys extends Keys
  case object Pairs extends Keys

  sealed trait Values extends Product with Serializable
  case object Numbers extends Values
  case object Texts extends Values
  case object Oddities extends Values
  case object LargeArrays extends Values
  case object OneReusedObject extends Values

  sealed trait Step extends Product with Serializable
  final case class Shuffle(operation: Operation, partitions: Int, placement: Placement = Hashed)
      extends Step
  case object Sample extends Step
  case object ZipWithIndex extends Step
  final case class TakeOfEach(count: Int) extends Step
  final case class FailTask(afterRecords: Int) extends Step
  final case class FailFetch(afterRecords: Int) extends Step

  sealed trait Operation extends Product with Serializable
  case object ReduceByKey extends Operation
  case object CombineByKey extends Operation
  case object GroupByKey extends Operation
  case object Distinct extends Operation
  case object SortByKey extends Operation
  case object Join extends Operation
  case object Cogroup extends Operation
  case object PartitionBy extends Operation
  case object Repartition extends Operation

  /** A `ShuffledRDD` made by hand. */
  final case class Raw(combining: Combining, keyOrdering: Boolean, ownSerializer: Boolean = false)
      extends Operation

  sealed trait Combining extends Product with Serializable
  case object NoAggregator extends Combining
  case object ReduceSide extends Combining
  case object BothSides extends Combining

  sealed trait Placement extends Product with Serializable
  case object Hashed extends Placement
  case object AllInLast extends Placement

  /** The remainder of the hash, which may be negative. */
  case object Signed extends Placement

  /** For a few keys, one more than the last partition. */
  case object OneBeyond extends Placement

  sealed trait Ending extends Product with Serializable
  case object Collect extends Ending
  final case class Take(count: Int) extends Ending

  /** Stops early in each partition, with an answer that does not depend on order. */
  final case class CountUpTo(count: Int) extends Ending
}
