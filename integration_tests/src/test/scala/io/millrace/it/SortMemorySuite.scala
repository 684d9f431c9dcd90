package io.millrace.it

import java.nio.charset.StandardCharsets.ISO_8859_1
import java.nio.file.Files
import java.util.concurrent.atomic.AtomicInteger

import io.millrace.it.support.{Cluster, Sorting, SparkSuite}
import org.apache.spark.{GreedyConsumer, TaskContext}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.functions.{col, expr, udf}
import org.apache.spark.storage.StorageLevel

/** Sorted runs beside other operators that want the task's memory. A leak fails the task. */
class SortMemorySuite extends SparkSuite {
  import SortMemorySuite._

  private val OffHeap =
    Seq("spark.memory.offHeap.enabled" -> "true", "spark.memory.offHeap.size" -> "64m")

  private def start(settings: (String, String)*): SparkSession = fresh(
    Cluster.local(
      Seq(
        "spark.unsafe.exceptionOnMemoryLeak" -> "true",
        "spark.buffer.pageSize" -> "1m",
        "spark.sql.adaptive.enabled" -> "false"
      ) ++ settings: _*
    )
  ).spark

  private def sorted(rows: DataFrame) = rows.sortWithinPartitions("a", "b")

  private def order(query: DataFrame): Seq[Long] =
    query.queryExecution.toRdd.map(_.getLong(0)).collect().toSeq

  private def expected(spark: SparkSession, more: String*) =
    Sorting.withoutRuns(spark)(order(sorted(Sorting.table(spark, Rows, more: _*))))

  /** The code takes the step's rows in place of Spark's sort. */
  private def inTask(query: DataFrame)(code: Iterator[InternalRow] => Seq[Any]): Seq[Any] =
    Sorting.steps(query).head.execute().mapPartitions(rows => Iterator(code(rows))).first()

  for ((where, mode) <- Seq("on" -> Nil, "off" -> OffHeap)) {
    test(s"$where the heap, a run that is asked for its memory gives up all of it, and no row") {
      val spark = start(mode: _*)
      val Seq(held, left, spilled, ids: Seq[_]) =
        inTask(sorted(Sorting.table(spark, Rows))) { rows =>
          val other = new GreedyConsumer
          val first = rows.next()
          val held = other.heldByOthers
          other.takeAll() // As Spark's sorter may, while it copies that row.
          val left = other.heldByOthers
          other.giveBack()
          val all = Vector(first.copy()) ++ rows.map(_.copy())
          val ids = all.sortBy(row => (row.getString(1), row.getInt(2))).map(_.getLong(0))
          Seq(held > 40 * Rows, left, other.spilledBytes > 40 * Rows, ids)
        }
      assert(Seq(held, left, spilled) == Seq[Any](true, 0L, true))
      assert(ids == expected(spark))
    }

    test(s"$where the heap, an operator beneath may take a run's memory while it fills") {
      val spark = start(mode: _*)
      val takes = udf { (id: Long) =>
        if (id == Rows / 2) {
          val other = new GreedyConsumer
          other.takeAll()
          require(other.heldByOthers < 200000 && other.spilledBytes > 0)
          other.giveBack()
        }
        true
      }
      val query = sorted(Sorting.table(spark, Rows).where(takes(col("id"))))
      assert(order(query) == expected(spark) && Sorting.runs(query) == 2)
    }
  }

  test("rows pass through while no memory is free, and nothing is spilled for a run") {
    val query = sorted(Sorting.table(start(), Rows))
    val seen = inTask(query) { rows =>
      val other = new GreedyConsumer
      other.takeAll()
      try Seq(rows.map(_.getLong(0)).sameElements((0L until Rows).iterator), other.spilledBytes)
      finally other.giveBack()
    }
    assert(seen == Seq[Any](true, 0L) && Sorting.runs(query) == 0)
  }

  test("a run evicts no cached block") {
    val spark = start(OffHeap.head, "spark.memory.offHeap.size" -> "40m")
    val cached = spark.sparkContext.parallelize(1 to 28, 28).map(_ => new Array[Byte](1000000))
    cached.persist(StorageLevel.OFF_HEAP).count()
    val query = sorted(Sorting.table(spark, Rows))
    assert(order(query).size == Rows && Sorting.runs(query) > 0)
    assert(SparkInternals.blocksInMemory(cached.id, 28) == 28)
  }

  for (key <- Seq("a", "concat(a, repeat('.', 200))"))
    test(
      s"runs by $key shrink as Spark's sorter fills the memory, so a sort that fitted still does"
    ) {
      val spark = start(OffHeap.head, "spark.memory.offHeap.size" -> "12m")
      val query = Sorting.table(spark, Rows).sortWithinPartitions(expr(key), col("b"))
      val spilled = query.queryExecution.toRdd.mapPartitions { rows =>
        rows.hasNext
        Iterator(new GreedyConsumer().spilledBytes)
      }
      assert(spilled.collect().toSeq == Seq(0L) && Sorting.runs(query) > 1)
      assert(order(query) == expected(spark))
    }

  test("a run is drained and freed before an oversized row passes") {
    val spark = start()
    val large = "repeat('x', if(id % 30000 = 9999, 3000000, 1)) as large"
    val query = sorted(Sorting.table(spark, Rows, large))
    val held = inTask(query) { rows =>
      rows
        .filter(_.getUTF8String(3).numBytes > 1)
        .map(_ => new GreedyConsumer().heldByOthers)
        .toList
    }
    assert(held == Seq(0L, 0L, 0L, 0L) && Sorting.runs(query) == 4)
    assert(order(query) == expected(spark, large))
  }

  test("a run's file is encrypted as spills are, and deleted when the task ends early") {
    for (encrypted <- Seq(false, true)) {
      val spark = start(Cluster.WithFallback, "spark.io.encryption.enabled" -> s"$encrypted")
      val readable = inTask(sorted(Sorting.table(spark, Rows))) { rows =>
        val other = new GreedyConsumer
        rows.next()
        other.takeAll()
        other.giveBack()
        val plain =
          runFiles.map(file => Files.readString(file.toPath, ISO_8859_1).contains("key 1"))
        plain :+ rows.slice(0, 5000).forall(_.getString(1).startsWith("key "))
      }
      assert(readable == Seq(!encrypted, true) && runFiles.isEmpty)
    }
  }

  test("a cancelled task stops within a batch of rows") {
    val query = sorted(Sorting.table(start(), Rows))
    Delivered.set(0)
    inTask(query) { rows =>
      // Spark tries a killed task again.
      if (TaskContext.get().attemptNumber() == 0)
        rows.foreach(_ => if (Delivered.incrementAndGet() == 1) new GreedyConsumer().killTask())
      Nil
    }
    assert(Delivered.get > 0 && Delivered.get < 1000)
  }
}

private object SortMemorySuite {
  private val Rows = 100000L
  private val Delivered = new AtomicInteger

  private def runFiles = SparkInternals.localFiles.filter(_.getName.startsWith("temp_local"))
}
