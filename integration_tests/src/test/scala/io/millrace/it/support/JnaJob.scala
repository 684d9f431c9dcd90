package io.millrace.it.support

import org.apache.spark.SparkContext

/** A user's job that brings JNA 4.5.2, and uses a field that later versions lack. */
object JnaJob {
  val Answer = "pointers have 8 bytes"

  def main(arguments: Array[String]): Unit = {
    val sc = new SparkContext()
    try {
      val sizes = sc.parallelize(0 until 1000, 4).repartition(4).map(_ => pointerSize).collect()
      println(s"pointers have ${(sizes :+ pointerSize).distinct.mkString(" or ")} bytes")
    } finally sc.stop()
  }

  private def pointerSize: Int =
    Class.forName("com.sun.jna.Pointer").getField("SIZE").getInt(null)
}
