package io.millrace.it

import java.net.{InetAddress, ServerSocket, Socket}
import java.nio.file.Files

import scala.util.Try

import io.millrace.it.support._
import org.apache.spark.deploy.SparkInternals
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** The ways into Spark other than a jar. They need a whole distribution in `SPARK_HOME`. */
@DoNotDiscover
class ShellsSuite extends AnyFunSuite {
  private val query =
    """select concat('answer: ', count(*), ' keys, sum ', sum(total))
       from (select id % 1000, sum(id) as total from range(0, 100000, 1, 4) group by 1)"""

  private val sort = "select * from range(0, 100000, 1, 2) order by hash(id) % 100, id desc"
  private val Step = "MillraceSortedRuns"

  private def check(script: String, input: String = "")(arguments: Launch => Seq[String]) = {
    val launch = Launch.local()
    val command = launch.command(script, arguments(launch): _*)
    val output = new Program(command, launch.directory, input).finish()
    assert(output.exists(_.contains(SampleJob.Answer)), launch.directory)
    launch.assertAllOver("tcp/lo")
    output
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

  test("spark-sql runs a query, and plans sorted runs") {
    val explain = s"set spark.sql.adaptive.enabled=false; explain $sort"
    assert(check("spark-sql")(_ => Seq("-e", s"$query; $explain")).exists(_.contains(Step)))
  }

  test("PySpark shuffles Python's objects, and a query's rows") {
    val job = Seq(
      "from pyspark.sql import SparkSession",
      "spark = SparkSession.builder.getOrCreate()",
      "rows = spark.range(0, 100000, 1, 4).repartition(4).rdd",
      "sums = rows.map(lambda r: (r.id % 1000, r.id)).groupByKey(4).values().map(sum).collect()",
      "print(f'answer: {len(sums)} keys, sum {sum(sums)}')",
      s"ordered = spark.sql('$sort')",
      "ordered.collect()",
      "ordered.explain()",
      "spark.stop()"
    )
    val output = check("spark-submit") { launch =>
      Seq(Files.writeString(launch.directory.resolve("job.py"), job.mkString("\n")).toString)
    }
    assert(output.exists(_.contains(Step)))
  }

  // The distributions of Spark 3 have no Connect.
  if (SparkInternals.isAtLeast(4, 0)) test("a session of Spark Connect gets sorted runs") {
    val loopback = InetAddress.getLoopbackAddress
    val free = new ServerSocket(0, 1, loopback)
    val port = free.getLocalPort
    free.close()
    val launch = Launch.localWith(
      "spark.connect.grpc.binding.address" -> "127.0.0.1",
      "spark.connect.grpc.binding.port" -> s"$port"
    )
    val main = Seq("--class", "org.apache.spark.sql.connect.service.SparkConnectServer")
    val server =
      new Program(launch.command("spark-submit", main :+ "spark-internal": _*), launch.directory)
    try {
      Patience.until("the server listens")(Try(new Socket(loopback, port).close()).isSuccess)
      val client = Files.writeString(
        launch.directory.resolve("Client.java"),
        s"""class Client {
           |  public static void main(String[] arguments) {
           |    var spark = org.apache.spark.sql.connect.SparkSession.builder()
           |        .remote("sc://127.0.0.1:$port").getOrCreate();
           |    spark.sql("set spark.sql.adaptive.enabled=false").collect();
           |    spark.sql("set spark.sql.shuffle.partitions=2").collect();
           |    spark.sql("set spark.sql.codegen.fallback=false").collect();
           |    System.out.println("rows: " + spark.sql("$sort").collectAsList().size());
           |    spark.sql("$sort").explain();
           |    System.exit(0);
           |  }
           |}""".stripMargin
      )
      val jars = s"${sys.env("SPARK_HOME")}/jars"
      val java =
        Seq(s"${sys.props("java.home")}/bin/java", "--add-opens=java.base/java.nio=ALL-UNNAMED")
      val command = java ++ Seq("-cp", s"$jars/connect-repl/*:$jars/*", s"$client")
      val output = new Program(command, launch.directory).finish()
      assert(output.contains("rows: 100000") && output.exists(_.contains(Step)))
    } finally server.close()
  }
}
