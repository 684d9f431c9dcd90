package io.millrace.it

import scala.concurrent.{Await, ExecutionContext, Future}
import scala.concurrent.duration.Duration

import io.millrace.it.support._
import org.apache.spark.{HashPartitioner, Partitioner, SizedValue}
import org.apache.spark.shuffle.WriterInternals

/** Combining gives stock Spark's answer, whether the small table lasts or Spark's takes over. */
class CombineSuite extends SparkSuite {
  import CombineSuite._

  private val local = new Shared(Cluster.local())

  for (mapSide <- Seq(true, false); memory <- Seq("0", "2k", "100k", "50m")) {
    test(s"each value is combined once, in order: map-side $mapSide, $memory unasked") {
      val cluster = local()
      WriterInternals.set(Writing.UnaskedMemory, memory)
      val combined = cluster.sc
        .parallelize(0 until 20000, 2)
        .map(n => (keyOf(n), n))
        .combineByKey[Vector[Int]](
          Vector(_: Int),
          (_: Vector[Int]) :+ (_: Int),
          (_: Vector[Int]) ++ (_: Vector[Int]),
          new HashPartitioner(3),
          mapSide
        )
      val run = cluster.observe(combined.collect())
      val right = run.result.toMap == (0 until 20000).groupBy(keyOf)
      assert(right && run.result.length == Keys)
      assert(run.written(_.recordsWritten) == (if (mapSide) 2 * Keys else 20000))
      assert(run.tasks.last.taskMetrics.peakExecutionMemory > 0)
    }
  }

  test("equal keys stay apart if the partitioner tells them apart") {
    val cluster = local()
    WriterInternals.set(Writing.UnaskedMemory, "5m")
    val rows = cluster.sc.parallelize(0 until 100, 1).map(n => (Tagged("key")(n % 2), 1))
    assert(rows.reduceByKey(ByTag, _ + _).values.collect().toSeq == Seq(50, 50))
  }

  test("values that turn large after many small ones are spilled, on both sides") {
    val cluster = fresh(Cluster.local("spark.memory.fraction" -> "0.01"))
    val rows = cluster.sc.parallelize(0 until 5500, 1).map { n =>
      (n, new Array[Byte](if (n < 4100) 1 else 50000))
    }
    val run = cluster.observe(rows.reduceByKey(_ ++ _, 1).values.map(_.length.toLong).reduce(_ + _))
    assert(run.result == 4100 + 1400 * 50000L)
    assert(run.tasks.size == 2 && run.tasks.forall(_.taskMetrics.diskBytesSpilled > 0))
  }

  test("a rare large value among a few hot keys is spilled") {
    val cluster = fresh(Cluster.local("spark.memory.fraction" -> "0.01"))
    val rows = cluster.sc.parallelize(0 until 40000, 1).map { n =>
      if (n % 1000 == 500) (n, new Array[Byte](1000000)) else (n % 10, new Array[Byte](8))
    }
    val run = cluster.observe(rows.reduceByKey((first, _) => first, 1).count())
    assert(run.result == 50 && run.tasks.head.taskMetrics.diskBytesSpilled > 0)
  }

  test("few large groups are sized about as often as by stock Spark") {
    val Seq(stock, ours) = Seq(Seq(Cluster.Stock), Nil).map { manager =>
      val sc = fresh(Cluster.local(manager: _*)).sc
      val rows = sc.parallelize(0 until 30000, 1).map(n => (n % 40, new SizedValue))
      SizedValue.estimates.set(0)
      assert(rows.groupByKey(5).values.map(_.size).reduce(_ + _) == 30000)
      SizedValue.estimates.get
    }
    info(s"$ours values were sized, and $stock by stock Spark")
    assert(stock > 0 && ours <= stock * 1.2)
  }

  test("values that another thread makes are spilled too") {
    val cluster = fresh(Cluster.local("spark.memory.fraction" -> "0.01"))
    val rows = cluster.sc.parallelize(0 until 1000, 1).map { n =>
      (n, Await.result(Future(new Array[Byte](50000))(ExecutionContext.global), Duration.Inf))
    }
    val run = cluster.observe(rows.reduceByKey(_ ++ _, 1).values.map(_.length.toLong).reduce(_ + _))
    assert(run.result == 1000 * 50000L)
    assert(run.tasks.head.taskMetrics.diskBytesSpilled > 0)
  }
}

object CombineSuite {
  private val Keys = 3001

  private def keyOf(n: Int): String = if (n % Keys == 0) null else s"key ${n % Keys}"

  private final case class Tagged(name: String)(val tag: Int)

  private object ByTag extends Partitioner {
    override def numPartitions: Int = 2

    override def getPartition(key: Any): Int = key.asInstanceOf[Tagged].tag
  }
}
