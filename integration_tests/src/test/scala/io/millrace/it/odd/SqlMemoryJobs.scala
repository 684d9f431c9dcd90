package io.millrace.it.odd

import java.nio.ByteBuffer
import java.util.SplittableRandom

import io.millrace.it.support.Cluster
import org.apache.spark.HashPartitioner
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.rdd.ShuffledRDD
import org.apache.spark.shuffle.FrameInternals
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.UnsafeRowSerializer
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.functions.col

/** SQL shuffles of extreme shapes. Each gives whether its answer and its format are right. */
object SqlMemoryJobs {
  private val Fields = 5000

  val all: Seq[OddJob] = Seq(
    job("SQL rows are written to 100,000 partitions") { spark =>
      val rows = spark.range(0, 1000000, 1, 1).repartition(100000, col("id"))
      val shuffle = rows.queryExecution.executedPlan.asInstanceOf[ShuffleExchangeExec]
      SparkInternals.runMapStage(spark.sparkContext, shuffle.shuffleDependency)
      FrameInternals.plannedSizes(shuffle.shuffleDependency).count(_ > 0) > 99900
    },
    job("SQL rows have 0 bytes", framed = false) { spark =>
      spark.range(0, 3000000, 1, 1).select().repartition(1).queryExecution.toRdd.count() == 3000000
    },
    job("SQL rows have 100 MB", framed = false) { spark =>
      val length = 100 << 20
      val rows = shuffled(spark, 2, fields = 1)(rowOf(1, length, _))
      rows.map(row => row == rowOf(1, length, row.getInt(0))).collect().toSeq == Seq(true, true)
    },
    job("SQL rows have 5,000 fields", framed = false) { spark =>
      val length = UnsafeRow.calculateBitSetWidthInBytes(Fields) + 8 * Fields
      val rows = shuffled(spark, 2000, Fields)(rowOf(Fields, length, _))
      rows.filter(row => row == rowOf(Fields, length, row.getInt(0))).count() == 2000
    }
  )

  private def job(name: String, framed: Boolean = true)(right: SparkSession => Boolean): OddJob =
    OddJob(
      name,
      "local[1]",
      "spark.sql.adaptive.enabled" -> "false",
      "spark.cleaner.referenceTracking" -> "false"
    ) { spark =>
      val ours = spark.sparkContext.getConf.get(Cluster.Manager) != "sort"
      right(spark) && FrameInternals.holdsFramesFrom(0) == (ours && framed)
    }

  /** Without a query, which would take longer to compile and hold more copies of a row. */
  private def shuffled(spark: SparkSession, count: Int, fields: Int)(row: Int => UnsafeRow) = {
    val rows = spark.sparkContext.parallelize(0 until count, 1).map(n => (n, row(n)))
    new ShuffledRDD[Int, UnsafeRow, UnsafeRow](rows, new HashPartitioner(2))
      .setSerializer(new UnsafeRowSerializer(fields))
      .values
  }

  /** The first field is its number. Of the other words, every second one is random. */
  private def rowOf(fields: Int, length: Int, number: Int): UnsafeRow = {
    val bytes = new Array[Byte](length)
    val words = ByteBuffer.wrap(bytes).asLongBuffer
    val random = new SplittableRandom(number.toLong)
    val first = UnsafeRow.calculateBitSetWidthInBytes(fields) / 8 + 1
    (first until length / 8 by 2).foreach(words.put(_, random.nextLong()))
    val row = new UnsafeRow(fields)
    row.pointTo(bytes, length)
    row.setInt(0, number)
    row
  }
}
