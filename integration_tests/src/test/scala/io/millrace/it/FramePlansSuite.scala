package io.millrace.it

import io.millrace.it.support._
import org.apache.spark.DifferInternals
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.shuffle.FrameInternals
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.functions.col
import org.scalatest.DoNotDiscover

/** Adaptive execution plans by the sizes in `MapStatus`, which frames must not make smaller. */
@DoNotDiscover
class FramePlansSuite extends SparkSuite {
  import FramePlansSuite._

  Seq("lz4", "zstd").foreach { codec =>
    def measureOn(manager: (String, String)*) =
      measure(fresh(Cluster.local(manager :+ ("spark.io.compression.codec" -> codec): _*)))
    lazy val stock = measureOn(Cluster.Stock)
    lazy val ours = measureOn()

    Tables.map(_._1).foreach { table =>
      test(s"under $codec, the planned sizes of $table are within a fifth of stock Spark's") {
        val pairs = ours.sizes(table).zip(stock.sizes(table)).filter(_ != ((0L, 0L)))
        val ratios = pairs.map { case (estimate, real) => estimate.toDouble / real }
        info(f"From ${ratios.min}%.2f to ${ratios.max}%.2f of stock Spark's")
        assert(ours.framed.contains(true) && stock.framed == Set(false))
        assert(ratios.min >= 0.8 && ratios.max <= 1.2)
      }
    }

    test(s"under $codec, a skewed join has stock Spark's tasks, within a quarter") {
      info(s"${ours.joinTasks} tasks, and ${stock.joinTasks} on stock Spark")
      assert(ours.joinFramed && ours.joined == stock.joined)
      assert(stock.joinTasks >= 8 && (ours.joinTasks - stock.joinTasks).abs <= stock.joinTasks / 4)
    }
  }
}

private object FramePlansSuite {
  private val Partitions = 5
  private val Sale = Seq("id", "pmod(hash(id), 10000) / 100", "concat('n', pmod(hash(id, 1), 500))")
  private val SkewedKey = "if(id % 4 = 0, id % 999, 7) as key"

  val Tables: Seq[(String, Seq[String])] = Seq(
    "ordinary rows" -> ("id % 999 as key" +: Sale),
    "a skewed key" -> (SkewedKey +: Sale),
    "equal rows" -> Seq("7 + id - id as key", "'the same text'"),
    "random rows" -> Seq("xxhash64(id) as key", "xxhash64(id, 1)", "unhex(md5(string(id)))")
  )

  final case class Measures(
      sizes: Map[String, Seq[Long]],
      framed: Set[Boolean],
      joined: Long,
      joinTasks: Int,
      joinFramed: Boolean
  )

  def measure(cluster: Cluster): Measures = {
    val spark = cluster.spark
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    val shuffles = Tables.map { case (name, columns) =>
      val rows = spark.range(0, 120000, 1, 3).selectExpr(columns: _*)
      val plan = rows.repartition(Partitions, col("key")).queryExecution.executedPlan
      val shuffle = plan.asInstanceOf[ShuffleExchangeExec].shuffleDependency
      SparkInternals.runMapStage(cluster.sc, shuffle)
      name -> shuffle
    }
    val framed = shuffles.map(_._2.shuffleId).flatMap { id =>
      SparkInternals.mapOutputs(id).flatMap(map => FrameInternals.framed(id, map._2, Partitions))
    }
    val sizes = shuffles.map { case (name, shuffle) =>
      name -> FrameInternals.plannedSizes(shuffle)
    }

    Seq(
      "adaptive.enabled" -> "true",
      "autoBroadcastJoinThreshold" -> "-1",
      "adaptive.skewJoin.skewedPartitionThresholdInBytes" -> "200k",
      "adaptive.advisoryPartitionSizeInBytes" -> "300k",
      "adaptive.coalescePartitions.minPartitionSize" -> "20k"
    ).foreach { case (key, value) => spark.conf.set(s"spark.sql.$key", value) }
    val firstOfJoin = DifferInternals.spendShuffleId(cluster.sc)
    // Many blocks to a task: with two or three, one step of a size's rounding changes the count.
    val facts = spark.range(0, 240000, 1, 96).selectExpr(SkewedKey +: Sale: _*)
    val join = facts.join(spark.range(0, 1000, 1, 1).selectExpr("id as key"), "key")
    val rows = join.queryExecution.toRdd
    assert(join.queryExecution.executedPlan.toString.contains("skew=true"))
    val joinFramed = FrameInternals.holdsFramesFrom(firstOfJoin)
    Measures(sizes.toMap, framed.toSet, rows.count(), rows.getNumPartitions, joinFramed)
  }
}
