package io.millrace.differ

import io.millrace.differ.RddProgram._
import org.apache.spark.Partitioner

/** The keys, values and partitioners that an `RddProgram` names. */
object RddData {
  private val OddDoubles =
    Vector[Any](0.0, -0.0, Double.NaN, null, Double.NegativeInfinity, Double.MinPositiveValue)
  private val OddWords = Vector("", "Aa", "BB", null, "polygenelubricants", "żółć")

  def rows(input: Input, map: Int): Iterator[(Any, Any)] = {
    val dice = new Dice(input.salt * 1000L + map)
    val reused = new Array[Int](1)
    Iterator.tabulate(input.rowsPerMap) { row =>
      val id = map * input.rowsPerMap + row
      val value: Any = input.values match {
        case Numbers => id
        case Texts => s"value $id" * dice.between(1, 4)
        case Oddities => dice.oneOf[Any](null, None, -0.0, "", (id, "x"), id.toLong, Some(id))
        case LargeArrays => dice.bytes(dice.oneOf(0, 1000, 32768, 70000))
        case OneReusedObject =>
          reused(0) = id
          reused
      }
      (key(input.keys, dice.below(input.distinctKeys)), value)
    }
  }

  def key(keys: Keys, n: Int): Any = keys match {
    case Ints => if (n == 3) Int.MinValue else if (n % 2 == 0) n else -n
    case Words => OddWords.lift(n).getOrElse(s"word number $n")
    case Doubles => if (n < OddDoubles.size) OddDoubles(n) else Double.box(n / 4.0)
    case MixedNumbers =>
      val number = n / 4
      Vector[AnyRef](
        Int.box(number),
        Long.box(number.toLong),
        Double.box(number.toDouble),
        Float.box(number.toFloat)
      )(n % 4)
    case CollidingKeys => Colliding(n)
    case Pairs => (n % 3, if (n == 1) null else s"$n")
  }

  final case class Colliding(n: Int) {
    override def hashCode: Int = n / 8 - 1
  }

  /** Any keys, null first. */
  object KeyOrdering extends Ordering[Any] {
    override def compare(a: Any, b: Any): Int = (a, b) match {
      case (null, _) | (_, null) => java.lang.Boolean.compare(a != null, b != null)
      case (x: Number, y: Number) => java.lang.Double.compare(x.doubleValue, y.doubleValue)
      case _ => a.toString.compareTo(b.toString)
    }
  }

  /** It equals no other partitioner, so Spark never leaves its shuffle out. */
  final class Placer(placement: Placement, override val numPartitions: Int) extends Partitioner {
    override def getPartition(key: Any): Int = {
      val hash = java.util.Objects.hashCode(key)
      placement match {
        case AllInLast => numPartitions - 1
        case Signed => hash % numPartitions
        case OneBeyond if hash % 7 == 0 => numPartitions
        case _ => Math.floorMod(hash, numPartitions)
      }
    }
  }
}
