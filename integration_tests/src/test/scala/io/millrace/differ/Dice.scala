package io.millrace.differ

import java.util.SplittableRandom

/** Random choices that are the same on every version of Scala. */
final class Dice(seed: Long) {
  private val random = new SplittableRandom(seed)

  def below(bound: Int): Int = random.nextInt(bound)
  def long(): Long = random.nextLong()
  def between(least: Int, most: Int): Int = least + below(most - least + 1)
  def percent(chance: Int): Boolean = below(100) < chance
  def oneOf[T](choices: T*): T = choices(below(choices.size))

  def weighted[T](choices: (Int, T)*): T = {
    val ends = choices.map(_._1).scanLeft(0)(_ + _).tail
    val roll = below(ends.last)
    choices(ends.indexWhere(roll < _))._2
  }

  /** With that chance in 100, the key with one of the values. */
  def setting(chance: Int, key: String, values: String*): Conf =
    if (percent(chance)) Map(key -> oneOf(values: _*)) else Map.empty

  def bytes(count: Int): Array[Byte] = {
    val result = new Array[Byte](count)
    random.nextBytes(result)
    result
  }
}
