package io.millrace.it.support

import org.apache.spark.SparkEnv
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.functions.col

/** A user's job, for spark-submit on any Java and any Spark 3. */
object PlainJob {
  val Answer = "answer: 4999950000 and 4999950000"
  val Javas = "the executors' Javas: "

  def main(arguments: Array[String]): Unit = {
    val spark = SparkSession.builder().getOrCreate()
    try {
      val sc = spark.sparkContext
      val shuffled = spark.range(0, 100000, 1, 4).repartition(4, col("id"))
      val rows = shuffled.sortWithinPartitions(col("id") % 7, col("id")).queryExecution.toRdd
      val pairs = sc.parallelize(0 until 100000, 4).map(n => (n % 10, n.toLong)).groupByKey(4)
      val sums = Seq(rows.map(_.getLong(0)), pairs.map(_._2.sum)).map(_.reduce(_ + _))
      println(sums.mkString("answer: ", " and ", ""))
      val javas = sc.parallelize(1 to 2, 2).map { _ =>
        // As Spark does when a job's object leads it there.
        org.apache.spark.util.SizeEstimator.estimate(SparkEnv.get.blockManager)
        System.getProperty("java.specification.version")
      }
      println(Javas + javas.collect().distinct.mkString(" "))
    } finally spark.stop()
  }
}
