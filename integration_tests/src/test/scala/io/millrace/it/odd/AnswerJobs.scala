package io.millrace.it.odd

import scala.util.hashing.MurmurHash3

import io.millrace.differ.{RelocatableTrailerSerializer, TrailerSerializer, ZipCodec}
import io.millrace.it.support.{Recorder, Writing}
import org.apache.spark._
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.executor.TaskMetrics
import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.unsafe.Platform

/** Jobs whose answers depend on details of Spark's writers, tables, sorter and streams. */
object AnswerJobs {
  private val One = "local[1]"

  /** These must fail, as on stock Spark. */
  val failing: Seq[OddJob] = Seq(200000, 1000).map { count =>
    OddJob(s"a negative partition among $count words", One) { spark =>
      words(spark, count).map((_, 1)).reduceByKey(new By(4, _.hashCode % 4), _ + _).count()
    }
  } :+ OddJob("a partition past the last of 201", One) { spark =>
    val pastTheLast = new By(201, key => if (key == List(500)) 201 else key.hashCode.abs % 201)
    spark.sparkContext.range(0, 1000, 1, 1).map(n => (List(n), n)).partitionBy(pastTheLast).count()
  }

  private val orders = Seq(
    OddJob("the order of distinct, eight times", One) { spark =>
      Seq.fill(8)(digest(words(spark, 200000).distinct(1))).distinct
    },
    OddJob("a seeded sample, take and zipWithIndex of combined records", One) { spark =>
      Seq(3000, 60000).map { count =>
        val distinct = words(spark, count).distinct(3)
        val parts = distinct.sample(false, 0.1, 7) +: distinct.randomSplit(Array(1.0, 1.0), 7)
        (parts.map(digest).toSeq, distinct.take(3).toSeq, digest(distinct.zipWithIndex()))
      }
    },
    OddJob("keys of equal hashes across spills", One, Writing.RecordsPerSpill -> "50") { spark =>
      val keys = Seq("AaAa", "AaBB", "BBAa", "BBBB")
      val rows = spark.sparkContext.range(0, 2000, 1, 1).map(n => (keys(n.toInt % 4) + n % 7, n))
      (
        digest(rows.reduceByKey(_ + _, 2)),
        written(rows.reduceByKey(_ + _, 2)).shuffleWriteMetrics.recordsWritten
      )
    },
    OddJob("equal keys of other hashes across spills", One, Writing.RecordsPerSpill -> "50") {
      spark =>
        val rows = spark.sparkContext.range(0, 102, 1, 1).map(n => (if (n < 51) -0.0 else 0.0, 1))
        rows.reduceByKey(_ + _, 1).collect().toSeq
    },
    OddJob("the metrics of a reader that stops early", One) { spark =>
      spark.conf.set("spark.sql.adaptive.enabled", "false")
      val plan = spark.range(0, 80, 1, 8).repartition(1).queryExecution.executedPlan
      plan.execute().mapPartitions(_.take(1)).count()
      val metrics = plan.metrics.map { case (name, metric) => name -> metric.value }
      // Frames are smaller than Spark's blocks, so each side's bytes are held against its own.
      Seq(metrics("localBlocksFetched"), metrics("shuffleBytesWritten") - metrics("localBytesRead"))
    },
    OddJob("a partitioner that counts its calls, and one that is never asked", One) { spark =>
      var calls = 0
      val inTurn = new By(3, _ => { calls += 1; calls % 3 })
      Seq(inTurn, new By(1, _ => -1)).map { partitioner =>
        digest(words(spark, 100000).map((_, 1)).reduceByKey(partitioner, _ + _))
      }
    },
    OddJob("an aggregator and an ordering, with NaN and -0.0", One) { spark =>
      val keys = Seq(Double.NaN, -0.0, 0.0, 1.0)
      val rows = spark.sparkContext.range(0, 40, 1, 2).map(n => (keys(n.toInt % 4), n))
      Seq(false, true).map { mapSide =>
        new ShuffledRDD[Double, Long, Long](rows, new HashPartitioner(1))
          .setAggregator(Aggregator[Double, Long, Long](identity, _ + _, _ + _))
          .setKeyOrdering(Ordering.fromLessThan(java.lang.Double.compare(_, _) < 0))
          .setMapSideCombine(mapSide)
          .collect()
          .toSeq
      }
    }
  )

  private val keptRows = Seq(
    OddJob("the bytes of SQL rows that are kept", One) { spark =>
      val rows = spark.range(0, 16, 1, 8).repartition(1).queryExecution.toRdd
      val kept = rows.map(_.asInstanceOf[UnsafeRow].getBytes).collect()
      kept.map(Platform.getLong(_, Platform.BYTE_ARRAY_OFFSET + 8L)).toSeq
    },
    OddJob("min of a string, interpreted", One, "spark.sql.codegen.factoryMode" -> "NO_CODEGEN") {
      spark =>
        spark.conf.set("spark.sql.codegen.wholeStage", "false")
        val text = "concat('row ', id % 13 + 10)"
        val column = if (SparkInternals.isAtLeast(4, 0)) s"collate($text, 'UTF8_LCASE')" else text
        spark.range(0, 64, 1, 8).selectExpr(s"min($column)", s"max($column)").head()
    }
  )

  private val formats = Seq(
    OddJob("a codec with a trailer", One, Codec -> classOf[ZipCodec].getName) { spark =>
      (digest(words(spark, 5000).repartition(3)), spark.range(5000).repartition(3).rdd.count())
    },
    OddJob("a serializer with a trailer, under each of Spark's writers", One) { spark =>
      val conf = spark.sparkContext.getConf
      val rows = words(spark, 1000).map((_, 1))
      for {
        serializer <- Seq(new TrailerSerializer(conf), new RelocatableTrailerSerializer(conf))
        partitions <- Seq(3, 201)
      } yield {
        val shuffled = new ShuffledRDD[String, Int, Int](rows, new HashPartitioner(partitions))
        digest(shuffled.setSerializer(serializer))
      }
    }
  ) ++ Seq(
    ("spark.shuffle.compress", "true", "false"),
    ("spark.shuffle.compress", "false", "true"),
    (Codec, "zstd", "snappy")
  ).map { case (key, first, later) =>
    OddJob(s"$key changed from $first to $later while it runs", One, key -> first) { spark =>
      val before = words(spark, 5000).repartition(3)
      before.count()
      SparkEnv.get.conf.set(key, later)
      (digest(before), digest(words(spark, 5000).repartition(3)))
    }
  }

  /** Before Spark 4.1 the setting does nothing. */
  private val forcedSpills =
    OddJob("spills that a size forces", One, Writing.BytesPerSpill -> "400k", SmallPages) { spark =>
      val rows = words(spark, 40000).map((_, "value"))
      Seq(rows.partitionBy(new HashPartitioner(201)), rows.reduceByKey(_ + _, 2))
        .map(written(_).diskBytesSpilled > 0)
    }

  val all: Seq[OddJob] = failing ++ orders ++ keptRows ++ formats :+ forcedSpills

  private def Codec = "spark.io.compression.codec"

  private def SmallPages = "spark.buffer.pageSize" -> "64k"

  private def words(spark: SparkSession, count: Long): RDD[String] =
    spark.sparkContext.range(0, count, 1, 2).map(n => s"word number $n")

  /** It depends on the records and on their order. */
  private def digest(records: RDD[_]): (Int, Int) = {
    val all = records.map(_.toString).collect()
    (all.length, MurmurHash3.orderedHash(all))
  }

  /** The metrics of the shuffle's first map task. */
  private def written(shuffled: RDD[_]): TaskMetrics = {
    val (sc, recorder) = (shuffled.context, new Recorder)
    SparkInternals.drainEvents(sc)
    sc.addSparkListener(recorder)
    shuffled.count()
    SparkInternals.drainEvents(sc)
    recorder.take().head.taskMetrics
  }

  private final class By(val numPartitions: Int, choose: Any => Int) extends Partitioner {
    override def getPartition(key: Any): Int = choose(key)
  }
}
