package io.millrace.it.odd

import java.util.concurrent.{CountDownLatch, TimeUnit}

import io.millrace.it.support.{Cluster, Sorting}
import org.apache.spark.{GreedyConsumer, TaskContext}
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.{col, udf}

/** Sorts that fill stock Spark's memory. Each gives whether it was right, and had runs. */
object SortJobs {
  private val Slots = 64
  private val firstHoldsRun = new CountDownLatch(1)
  private val allHoldMemory = new CountDownLatch(Slots)

  val all: Seq[OddJob] = Seq(
    job("64 sorts share 60 MB, and start when the first has taken its run", s"local[$Slots]") {
      spark =>
        val each = 25000L // Spark's merge takes 1 MiB of heap for each spill.
        val paced = udf { (id: Long) =>
          val first = TaskContext.getPartitionId() == 0
          if (id % each == (if (first) each - 1 else 1)) {
            firstHoldsRun.countDown()
            allHoldMemory.countDown()
            allHoldMemory.await(1, TimeUnit.MINUTES)
          }
          true
        }
        // A sorter takes its first memory when its task starts, so the tasks themselves are late.
        val ids = spark.sparkContext.range(0, Slots * each, 1, Slots).mapPartitionsWithIndex {
          (task, ids) =>
            if (task > 0) firstHoldsRun.await(1, TimeUnit.MINUTES)
            ids.map(Tuple1(_))
        }
        val rows = spark.createDataFrame(ids).toDF("id").where(paced(col("id")))
        isSorted(Sorting.withKeys(rows), Slots * each, spills = true)
    },
    job("a sort spills several times", "local[1]") { spark =>
      isSorted(Sorting.table(spark, 3000000), 3000000, spills = true)
    },
    job("rows of 100 MB are sorted among small ones", "local[1]", memory = "600m") { spark =>
      val large = s"repeat('x', if(id % 20000 = 9999, ${100 << 20}, 1)) as large"
      isSorted(Sorting.table(spark, 40000, large), 40000, spills = false)
    }
  )

  private def job(name: String, master: String, memory: String = "100m")(
      right: SparkSession => Boolean
  ): OddJob = OddJob(
    name,
    master,
    "spark.testing.reservedMemory" -> "0",
    "spark.testing.memory" -> s"${memory.init.toLong << 20}",
    "spark.unsafe.sorter.spill.read.ahead.enabled" -> "false",
    "spark.buffer.pageSize" -> "256k",
    "spark.unsafe.exceptionOnMemoryLeak" -> "true",
    "spark.sql.adaptive.enabled" -> "false"
  )(right)

  private def isSorted(rows: DataFrame, count: Long, spills: Boolean): Boolean = {
    val query = rows.sortWithinPartitions("a", "b")
    val tasks = query.queryExecution.toRdd
      .mapPartitions { rows =>
        val keys = rows.map(row => (row.getString(1), row.getInt(2), row.getLong(0)))
        var (last, inOrder, sum) = (("", 0), true, 0L)
        keys.foreach { case (a, b, id) =>
          inOrder &&= Ordering[(String, Int)].lteq(last, (a, b))
          last = (a, b)
          sum += id
        }
        Iterator((inOrder, sum, new GreedyConsumer().spilledBytes > 0))
      }
      .collect()
    val ours = rows.sparkSession.sparkContext.getConf.get(Cluster.Manager) != "sort"
    tasks.forall(_._1) && tasks.map(_._2).sum == count * (count - 1) / 2 &&
    tasks.exists(_._3) == spills && (Sorting.runs(query) > 0) == ours
  }
}
