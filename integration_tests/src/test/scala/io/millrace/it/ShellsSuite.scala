package io.millrace.it

import java.nio.file.Files

import io.millrace.it.support._
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** The ways into Spark other than a jar. They need a whole distribution in `SPARK_HOME`. */
@DoNotDiscover
class ShellsSuite extends AnyFunSuite {
  private val query =
    """select concat('answer: ', count(*), ' keys, sum ', sum(total))
       from (select id % 1000, sum(id) as total from range(0, 100000, 1, 4) group by 1)"""

  private def check(script: String, input: String = "")(arguments: Launch => Seq[String]) = {
    val launch = Launch.local()
    val command = launch.command(script, arguments(launch): _*)
    val output = new Program(command, launch.directory, input).finish()
    assert(output.exists(_.contains(SampleJob.Answer)), launch.directory)
    launch.assertAllOver("tcp/lo")
  }

  test("spark-shell shuffles a class that was typed into it") {
    val typed = Seq(
      "case class Amount(value: Long)",
      "val rows = sc.parallelize(0 until 100000, 4).map(n => (n % 1000, Amount(n)))",
      "val sums = rows.groupByKey(4).values.map(_.map(_.value).sum).collect()",
      """println("answer: " + sums.length + " keys, sum " + sums.sum)""",
      "spark.stop()",
      ":quit"
    )
    check("spark-shell", typed.mkString("", "\n", "\n"))(_ => Nil)
  }

  test("spark-sql runs a query") {
    check("spark-sql")(_ => Seq("-e", query))
  }

  test("PySpark shuffles Python's objects, and a query's rows") {
    val job = Seq(
      "from pyspark.sql import SparkSession",
      "spark = SparkSession.builder.getOrCreate()",
      "rows = spark.range(0, 100000, 1, 4).repartition(4).rdd",
      "sums = rows.map(lambda r: (r.id % 1000, r.id)).groupByKey(4).values().map(sum).collect()",
      "print(f'answer: {len(sums)} keys, sum {sum(sums)}')",
      "spark.stop()"
    )
    check("spark-submit") { launch =>
      Seq(Files.writeString(launch.directory.resolve("job.py"), job.mkString("\n")).toString)
    }
  }
}
