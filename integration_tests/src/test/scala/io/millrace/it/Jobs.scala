package io.millrace.it

import java.util.Arrays

import scala.collection.immutable.ListMap

import io.millrace.it.support.{Cluster, Pinned, Shuffle}
import org.apache.spark.HashPartitioner
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.functions._

/** Ordinary jobs. Each gives its answer as lines, in the order in which they were collected. */
object Jobs {
  type Job = Cluster => Seq[String]

  /** One for each kind of deserializer. */
  val bySerializer: ListMap[String, Job] = ListMap(
    "groupByKey of objects" -> { cluster =>
      val rows = numbers(cluster, 20000).map(n => (List(n % 97), Option(s"row $n")))
      lines(rows.groupByKey(5).mapValues(_.flatten.toList.sorted.hashCode))
    },
    "blocks of several windows" -> { cluster =>
      val shuffle = new Shuffle(cluster, cluster.executors, partitions = 2, rowsPerBlock = 2500)
      lines(shuffle.rows.mapValues(Arrays.hashCode))
    },
    "an SQL aggregate with coalesced partitions" -> { cluster =>
      val keyed = table(cluster, 50000, "id % 1013 as key", "id", "concat('row ', id) as text")
      adaptive(keyed.groupBy("key").agg(sum("id"), max("text")), "coalesced")
    }
  )

  val all: ListMap[String, Job] = bySerializer ++ ListMap[String, Job](
    "reduceByKey, with map-side combine" -> { cluster =>
      lines(numbers(cluster, 50000).map(n => (n % 1009, n.toLong)).reduceByKey(_ + _, 7))
    },
    "sortByKey" -> { cluster =>
      val rows = numbers(cluster, 30000).map(n => (n * 7919 % 30011, s"row $n"))
      rows.sortByKey(ascending = false, 5).collect().map(_.toString).toSeq
    },
    "a join of RDDs" -> { cluster =>
      val left = numbers(cluster, 5000).map(n => (n % 500, n))
      lines(left.join(numbers(cluster, 700).map(n => (n, -n)), 4))
    },
    "mostly empty blocks, of 2,100 partitions" -> { cluster =>
      val rows = numbers(cluster, 40).map(n => (n * 51, n)).partitionBy(new HashPartitioner(2100))
      lines(rows.coalesce(4))
    },
    "rows within a block, in the order they were written" -> { cluster =>
      val rows = numbers(cluster, 6000).map(n => (n % 3, n)).partitionBy(new HashPartitioner(3))
      lines(rows.values.mapPartitions(_.toList.groupBy(_ / 1000).values.iterator))
    },
    "SQL rows of no fields, and rows longer than a window" -> { cluster =>
      val long = table(cluster, 30, "id", "repeat(string(id), int(id % 3) * 600000) as text")
      val hashes = long.repartition(4, col("id")).selectExpr("id", "hash(text)").collect()
      hashes.map(_.toString).toSeq :+ table(cluster, 999).repartition(3).count().toString
    },
    "an SQL sort" -> { cluster =>
      val rows = table(cluster, 20000, "id * 7919 % 20011 as key", "id")
      rows.orderBy(desc("key")).collect().map(_.toString).toSeq
    },
    "a join whose skewed partition is split" -> { cluster =>
      val session = cluster.spark.newSession()
      session.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
      session.conf.set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "20k")
      session.conf.set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "60k")
      val facts =
        session.range(0, 40000, 1, 8).selectExpr("if(id % 10 = 0, id % 999, 7) as key", "id")
      val names = session.range(0, 1000, 1, 2).selectExpr("id as key", "concat('n', id) as name")
      adaptive(facts.join(names, "key"), "skew=true")
    }
  )

  /** These define their order. */
  val sorting: Set[String] = Set("sortByKey", "an SQL sort")

  private def numbers(cluster: Cluster, count: Int): RDD[Int] = {
    val rows = cluster.sc.parallelize(0 until count, 6)
    if (cluster.sc.isLocal) rows else Pinned(rows, cluster.executors: _*)
  }

  private def table(cluster: Cluster, count: Long, columns: String*): DataFrame =
    cluster.spark.range(0, count, 1, 6).selectExpr(columns: _*)

  private def lines(rows: RDD[_]): Seq[String] = rows.map(_.toString).collect().toSeq

  /** The answer, if adaptive execution did what the job is there to try. */
  private def adaptive(query: DataFrame, mark: String): Seq[String] = {
    val answer = query.collect().map(_.toString).toSeq
    val plan = query.queryExecution.executedPlan.asInstanceOf[AdaptiveSparkPlanExec].executedPlan
    assert(plan.toString.contains(mark), plan)
    answer
  }
}
