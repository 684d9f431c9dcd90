package io.millrace.it.support

import org.apache.spark.{HashPartitioner, SparkContext}

/** Shuffles small blocks and large ones, whose rows hold a text that is nowhere else. */
object MarkerJob {
  val Answer = "rows with the marker: 400, 60000"

  /** Put together here, or the job's jar would carry it across the network. */
  def marker: String = "rekram-ecarllim-eht".reverse

  def main(arguments: Array[String]): Unit = {
    val sc = new SparkContext()
    try {
      val counts = Seq(400, 60000).map { rows =>
        sc.parallelize(0 until rows, 4)
          .map(n => (n, s"$marker $n " * 8))
          .partitionBy(new HashPartitioner(2))
          .filter { case (n, text) => text == s"$marker $n " * 8 }
          .count()
      }
      println(s"rows with the marker: ${counts.mkString(", ")}")
    } finally sc.stop()
  }
}
