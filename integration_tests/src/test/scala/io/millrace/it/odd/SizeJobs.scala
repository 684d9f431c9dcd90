package io.millrace.it.odd

import java.util.SplittableRandom
import java.util.concurrent.atomic.AtomicLong

import io.millrace.differ.Plans
import io.millrace.it.support.Cluster.ucx
import org.apache.spark.{DifferInternals, HashPartitioner, SparkEnv}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.executor.TaskMetrics
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.col

/** Jobs whose plans or bytes are to be like stock Spark's. Each gives numbers, apart by spaces. */
object SizeJobs {
  private val Zstd = "spark.io.compression.codec" -> "zstd"
  private val Noise = "hash(id, 1) / 7.0"

  val LargestTask: OddJob = job(
    "the rows of the largest task, where some devices report zero",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "512k",
    "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> "1k",
    "spark.sql.adaptive.coalescePartitions.parallelismFirst" -> "false"
  ) { spark =>
    val readings =
      spark
        .range(0, 600000, 1, 4)
        .selectExpr("id % 100 as device", "id", "if(id % 100 >= 60, 0, xxhash64(id) / 7.0)")
    Seq(readings.orderBy("device").queryExecution.toRdd.mapPartitions(count).max())
  }

  val SplitPartitions: OddJob = job(
    "the split partitions of a join, where one customer's orders are zeros",
    "spark.sql.shuffle.partitions" -> "50",
    "spark.sql.autoBroadcastJoinThreshold" -> "-1",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "64k",
    Plans.SkewThreshold -> "256k"
  ) { spark =>
    val placeholder = "pmod(hash(id), 100) < 17"
    val orders = spark
      .range(0, 160000, 1, 8)
      .selectExpr(
        s"if($placeholder, 0, id % 5000) as customer",
        "id",
        "id * 1000 as time",
        s"if($placeholder, 0, xxhash64(id)) as details"
      )
    val join = orders.join(spark.range(0, 5000, 1, 1).toDF("customer"), "customer").queryExecution
    join.toRdd.count()
    Seq(Plans.decisions(join.executedPlan).count(_.startsWith("splits")).toLong)
  }

  val reportingSizes: Seq[OddJob] = Seq(
    sizes(
      "text in only the first rows of each map",
      "if(id % 100000 < 5000, sha2(string(id), 512), '')"
    ),
    sizes("rows that differ by their key", s"if(id % 999 < 400, id, xxhash64(id))"),
    sizes("nearly constant rows under zstd", s"if(pmod(hash(id), 12) = 0, $Noise, 0)", Zstd)
  )

  val writingBytes: Seq[OddJob] = Seq(
    bytes("repeated documents under zstd", Zstd)(documents(_).queryExecution.toRdd.count()),
    bytes("repeated documents without columns", Zstd, ucx("columns.enabled", false)) {
      documents(_).queryExecution.toRdd.count()
    },
    bytes("repeated documents in an RDD", Zstd) { spark =>
      val rows = spark.sparkContext.parallelize(0 until 10, 1).flatMap { n =>
        (0 until 200).iterator.map(part => (n * 200 + part, document(n)))
      }
      rows.partitionBy(new HashPartitioner(8)).count()
    }
  )

  val OffHeap: OddJob = bytes(
    "201 partitions off the heap",
    "spark.memory.offHeap.enabled" -> "true",
    "spark.memory.offHeap.size" -> "128m"
  ) { spark =>
    val rows = spark.range(0, 1000000, 1, 2).selectExpr("id", "id % 97", "id % 1009")
    rows.repartition(201, col("id")).queryExecution.toRdd.count()
  }

  val Batches: OddJob = job("the blocks fetched, after a job has set encryption too late") {
    spark =>
      SparkEnv.get.conf.set("spark.io.encryption.enabled", "true")
      counting(spark, _.shuffleReadMetrics.totalBlocksFetched) {
        spark.range(0, 1000, 1, 3).repartition(col("id")).queryExecution.toRdd.count()
      }
  }

  val all: Seq[OddJob] =
    Seq(LargestTask, SplitPartitions, OffHeap, Batches) ++ reportingSizes ++ writingBytes

  private def count(rows: Iterator[_]) = Iterator(rows.size.toLong)

  private def document(number: Int): String =
    new String(new SplittableRandom(number.toLong).ints(100000, 'a', 'z').toArray, 0, 100000)

  private def documents(spark: SparkSession): DataFrame = {
    import spark.implicits._
    val texts = spark.sparkContext.parallelize(0 until 10, 1).map(n => (n, document(n)))
    texts
      .toDF("document", "text")
      .selectExpr("*", "explode(sequence(1, 200)) as part")
      .repartition(8, col("document"), col("part"))
  }

  private def sizes(name: String, value: String, settings: (String, String)*): OddJob =
    job(name, settings :+ ("spark.cleaner.referenceTracking" -> "false"): _*) { spark =>
      val rows = spark.range(0, 400000, 1, 4).selectExpr("int(id % 999 / 333) as key", value)
      rows.repartition(3, col("key")).queryExecution.toRdd.count()
      DifferInternals.reportedSizes(0).get
    }

  private def bytes(name: String, settings: (String, String)*)(run: SparkSession => Long): OddJob =
    job(name, settings: _*)(spark =>
      counting(spark, _.shuffleWriteMetrics.bytesWritten)(run(spark))
    )

  /** Gives the answer, and the sum of a metric over its tasks. */
  private def counting(spark: SparkSession, metric: TaskMetrics => Long)(
      run: => Long
  ): Seq[Long] = {
    val sum = new AtomicLong
    spark.sparkContext.addSparkListener(new SparkListener {
      override def onTaskEnd(task: SparkListenerTaskEnd): Unit =
        sum.addAndGet(metric(task.taskMetrics))
    })
    val answer = run
    SparkInternals.drainEvents(spark.sparkContext)
    Seq(answer, sum.get)
  }

  private def job(name: String, settings: (String, String)*)(run: SparkSession => Seq[Long]) =
    OddJob(name, "local[2]", settings: _*)(run(_).mkString(" "))
}
