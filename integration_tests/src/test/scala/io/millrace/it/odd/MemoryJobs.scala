package io.millrace.it.odd

import java.util.SplittableRandom
import java.util.concurrent.{CountDownLatch, TimeUnit}

import scala.concurrent.{Await, ExecutionContext, Future}

import io.millrace.it.support.Patience
import org.apache.spark.{BarrierTaskContext, HashPartitioner, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession

/** Jobs that stock Spark finishes in heaps of 1 GB. Each gives whether its answer is right. */
object MemoryJobs {
  private val RowBytes = 64 * 1024
  private val RowsPerMegabyte = 16

  val all: Seq[OddJob] = Seq(
    OddJob("a task holds 600 MB and writes 600 MB", "local[1]") { spark =>
      val written = tasks(spark, 1).flatMap { _ =>
        val own = rows(600).toVector
        own.iterator ++ own.take(1)
      }
      written.partitionBy(new HashPartitioner(200)).count() == 600 * RowsPerMegabyte + 1
    },
    OddJob("a hash join runs beside three slow writers of 115 MB", "local[4]") { spark =>
      val slow = tasks(spark, 3).flatMap(_ => rows(115) ++ after(meet(haveWritten, haveJoined)))
      val writing =
        Future(slow.partitionBy(new HashPartitioner(8)).count())(ExecutionContext.global)
      spark.conf.set("spark.sql.shuffle.partitions", "1")
      await(haveWritten)
      val built = spark.range(0, 600000, 1, 1).selectExpr("string(id) as key", "repeat('x', 100)")
      val probes = spark.range(0, 1000, 1, 1).selectExpr("string(id) as key")
      val joined =
        try probes.join(built.hint("shuffle_hash"), "key").rdd.count()
        finally haveJoined.countDown()
      joined == 1000 && Await.result(writing, Patience.Limit) == 3 * 115 * RowsPerMegabyte
    },
    OddJob("one task of a barrier stage writes 400 MB before the other begins", "local[2]") {
      spark =>
        val written = tasks(spark, 2).barrier().mapPartitions { _ =>
          val first = TaskContext.getPartitionId() == 0
          if (!first) await(firstHasWritten)
          rows(if (first) 400 else 50) ++ after {
            firstHasWritten.countDown()
            BarrierTaskContext.get().barrier()
          }
        }
        written.partitionBy(new HashPartitioner(8)).count() == 450 * RowsPerMegabyte
    },
    OddJob("4,000 readers of files are abandoned", "local[1]")(abandonReaders),
    OddJob(
      "4,000 readers of another executor are abandoned",
      "local-cluster[2,1,1024]",
      "spark.shuffle.readHostLocalDisk" -> "false",
      "spark.scheduler.minRegisteredResourcesRatio" -> "1"
    )(abandonReaders)
  )

  /** For a heap of 512 MB. */
  val ManySlots: OddJob =
    OddJob(
      "64 maps at once write 5 MB each into 300 partitions",
      "local[64]",
      "spark.serializer" -> "org.apache.spark.serializer.KryoSerializer"
    ) { spark =>
      val written =
        tasks(spark, 64).flatMap(_ => rows(5, 1024) ++ after(meet(allHaveWritten, allHaveWritten)))
      written.partitionBy(new HashPartitioner(300)).coalesce(2).count() == 64 * 5 * 1024
    }

  /** Each of two maps gives each partition 128 KiB. The task then needs half of its heap. */
  private def abandonReaders(spark: SparkSession): Boolean = {
    val onCluster = !spark.sparkContext.isLocal
    val written = tasks(spark, if (onCluster) 2 else 1).flatMap(_ => rows(500, 8 * 1024))
    val firsts = written.partitionBy(new HashPartitioner(4000)).keys.mapPartitions(_.take(1))
    val gathered = firsts.coalesce(1).mapPartitions { keys =>
      val count = keys.size
      Iterator(count -> rows(500).toVector.size)
    }
    gathered.collect().toSeq == Seq(4000 -> 500 * RowsPerMegabyte)
  }

  // Tasks in local mode share these.
  private lazy val haveWritten = new CountDownLatch(3)
  private lazy val allHaveWritten = new CountDownLatch(64)
  private lazy val haveJoined = new CountDownLatch(1)
  private lazy val firstHasWritten = new CountDownLatch(1)

  private def await(latch: CountDownLatch): Unit =
    require(latch.await(Patience.Limit.toSeconds, TimeUnit.SECONDS))

  private def meet(arrived: CountDownLatch, released: CountDownLatch): Unit = {
    arrived.countDown()
    await(released)
  }

  private def after(step: => Unit): Iterator[Nothing] = Iterator(()).flatMap { _ =>
    step
    Iterator.empty
  }

  private def tasks(spark: SparkSession, count: Int): RDD[Int] =
    spark.sparkContext.parallelize(0 until count, count)

  /** They do not compress. */
  private def rows(megabytes: Int, bytes: Int = RowBytes): Iterator[(Int, Array[Byte])] = {
    val random = new SplittableRandom(1)
    Iterator.tabulate(megabytes * ((1 << 20) / bytes)) { number =>
      val value = new Array[Byte](bytes)
      random.nextBytes(value)
      (number, value)
    }
  }
}
