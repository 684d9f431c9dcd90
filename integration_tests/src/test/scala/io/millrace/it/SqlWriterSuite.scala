package io.millrace.it

import java.nio.file.Files
import java.util.Arrays

import io.millrace.it.support._
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.sql.Encoders
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.functions.col

/**
 * Millrace both writes and reads SQL rows by itself, so right answers alone would not show that its
 * format is still Spark's.
 */
class SqlWriterSuite extends SparkSuite {
  import SqlWriterSuite._

  test("it writes SQL rows, and its files, data size and row checksums are stock Spark's") {
    val stock = write(fresh(Cluster.local(Settings :+ Cluster.Stock: _*)), ours = false)
    assert(write(fresh(Cluster.local(Settings: _*)), ours = true) == stock)
    assert(stock.dataSize > 0 && stock.fileHashes.distinct.size == Maps)
    assert(stock.rowChecksums.count(_ != 0) == (if (SparkInternals.isAtLeast(4, 1)) Maps else 0))
  }

  private def write(cluster: Cluster, ours: Boolean): Written = {
    val query = cluster.spark
      .range(0, 3000, 1, Maps)
      .mapPartitions(Writing.expectingWriter[java.lang.Long](ours) _)(Encoders.LONG)
      .selectExpr("value", "repeat(string(value), if(value % 500 = 1, 70000, 2)) as text")
      .repartition(5, col("value"))
    val exchange = query.queryExecution.executedPlan.asInstanceOf[ShuffleExchangeExec]
    val id = exchange.shuffleDependency.shuffleId
    SparkInternals.runMapStage(cluster.sc, exchange.shuffleDependency)
    SparkInternals.drainEvents(cluster.sc)
    val files = SparkInternals.mapOutputs(id).map(output => SparkInternals.dataFile(id, output._2))
    Written(
      files.map(file => Arrays.hashCode(Files.readAllBytes(file))),
      exchange.metrics("dataSize").value,
      SparkInternals.rowChecksums(id)
    )
  }
}

private object SqlWriterSuite {
  val Maps = 3

  val Settings: Seq[(String, String)] = Seq(
    "spark.shuffle.compress" -> "false",
    "spark.sql.adaptive.enabled" -> "false",
    "spark.sql.shuffle.orderIndependentChecksum.enabled" -> "true"
  )

  final case class Written(fileHashes: Seq[Int], dataSize: Long, rowChecksums: Seq[Long])
}
