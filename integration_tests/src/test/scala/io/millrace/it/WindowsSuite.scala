package io.millrace.it

import java.util.concurrent.{CountDownLatch, TimeUnit}

import scala.util.Try

import io.millrace.it.support._
import io.millrace.it.support.Cluster.ucx
import io.millrace.metrics.Counter.WINDOWS_COPIED
import org.apache.spark.{HashPartitioner, SparkException, TaskKilled}
import org.apache.spark.deploy.SparkInternals
import org.scalatest.Assertion
import org.apache.spark.rdd.CoGroupedRDD

class WindowsSuite extends Windows(Nil) {
  override protected def assertAllCarried(run: Run[_]): Assertion = assertAllOverUcx(run)
}

class NettyWindowsSuite extends Windows(Cluster.DefaultCarriers) {
  override protected def assertAllCarried(run: Run[_]): Assertion =
    assertAllOverTheNettyCarrier(run)
}

/** The least memory, under 64 task slots: no deadlock, and all of it comes back. */
abstract class Windows(carriers: Seq[(String, String)]) extends SparkSuite {
  import WindowsSuite._

  private val shared = new Shared(
    Cluster.of(2, Slots, carriers ++ Tight: _*)
  )

  protected def assertAllCarried(run: Run[_]): Assertion

  private class Scene {
    val cluster: Cluster = shared()
    val Seq(writer, reader) = cluster.executors
  }

  test("64 tasks each hold two readers open inside a block, all at once") {
    new Scene {
      val shuffle = new Shuffle(cluster, Seq(writer), 1, Slots, rowsPerBlock = 300).write()
      val run = cluster.observe(Pinned(zipTogether(shuffle), reader).collect().sorted.toSeq)
      assertRight(run.result, shuffle)
      assertAllCarried(run)
      assert(carriers.nonEmpty || run.counted(WINDOWS_COPIED) > 0, "the pool was never short")
      awaitFullPools(cluster)
    }
  }

  test("a cogroup of 16 shuffles") {
    new Scene {
      val run = cluster.observe(Pinned(wideCogroup(cluster, writer), reader).collect().toMap)
      assert(run.result == (0 until 640).map(key => key -> (0 until 16).map(_ + key)).toMap)
      assertAllCarried(run)
      awaitFullPools(cluster)
    }
  }

  test("take and limit abandon their readers") {
    new Scene {
      val shuffle = new Shuffle(cluster, Seq(writer), 1, Slots, rowsPerBlock = 300).write()
      assert(Pinned(firstOfEach(shuffle), reader).collect().toSeq == (0 until Slots))
      assert(Pinned(shuffle.rows, reader).take(3).map(Shuffle.checked).toSeq == Seq(0, 64, 128))
      val table = cluster.spark.range(0, 400000, 1, 4).selectExpr("id", "id * id as square")
      val some = table.repartition(8).where("rand(1) >= 0").limit(5).collect()
      assert(
        some.length == 5 && some.forall(row => row.getLong(1) == row.getLong(0) * row.getLong(0))
      )
      awaitFullPools(cluster)
    }
  }

  test("a reader that another thread opens after its task has ended takes no window") {
    new Scene {
      val shuffle = Shuffle.ofLargeBlocks(cluster, writer)
      assert(Pinned(openLater(shuffle), reader).collect().toSeq == Seq(0))
      assert(runLateRead(cluster, reader) == "TaskKilledException")
      awaitFullPools(cluster)
    }
  }

  Seq(true, false).foreach { interrupt =>
    test(
      s"a cancelled job returns its windows, ${if (interrupt) "with" else "without"} an interrupt"
    ) {
      new Scene {
        val shuffle = Shuffle.ofLargeBlocks(cluster, writer)
        val gate = Gate(cluster)
        def cancellable = {
          cluster.sc.setJobGroup("doomed", "", interrupt)
          try intercept[SparkException](shuffle.readOn(reader, Some(gate)))
          finally cluster.sc.clearJobGroup()
        }
        val thrown = Patience.during(cancellable) {
          gate.awaitTask()
          assert(cluster.windowsInUse(reader) > 0)
          cluster.sc.cancelJobGroup("doomed")
        }
        assert(thrown.getMessage.contains("cancelled"))
        awaitFullPools(cluster)
        assertRight(shuffle.readOn(reader), shuffle)
      }
    }
  }

  test("a task that is killed while it waits for a frozen peer ends, and blames nobody") {
    new Scene {
      val shuffle = Shuffle.ofLargeBlocks(cluster, writer)
      val gate = Gate(cluster)
      val server = cluster.process(writer)
      val run = cluster.observe(Patience.during(shuffle.readOn(reader, Some(gate))) {
        gate.awaitTask()
        val Seq(task) = cluster.runningTasks
        server.whileFrozen {
          gate.open()
          Thread.sleep(1000) // For it to read what had arrived.
          assert(cluster.sc.killTaskAttempt(task, interruptThread = false))
          Patience.until("the task has ended")(!cluster.runningTasks.contains(task))
        }
      })
      assertRight(run.result, shuffle)
      assert(run.failures.map(_.getClass) == Seq(classOf[TaskKilled]))
      awaitFullPools(cluster)
    }
  }
}

private object WindowsSuite {
  val Slots = 64
  val Tight = Seq(ucx("memory", "2m"), ucx("windowSize", "128k"), ucx("timeout", "60s"))

  /** It lives in the reading executor. */
  private val allInside = new CountDownLatch(Slots)

  def zipTogether(shuffle: Shuffle) = shuffle.rows.zipPartitions(shuffle.rows) { (left, right) =>
    assert(left.hasNext && right.hasNext)
    allInside.countDown()
    assert(allInside.await(Patience.Limit.toSeconds, TimeUnit.SECONDS))
    left.map(Shuffle.checked).map(n => if (Shuffle.checked(right.next()) == n) n else -1)
  }

  /** As the input thread of `pipe` or of PySpark may. It lives in the reading executor. */
  @volatile private var lateRead: () => Any = _

  def openLater(shuffle: Shuffle) = {
    val handle = shuffle.dependency.shuffleHandle
    shuffle.rows.context.parallelize(Seq(0), 1).map { number =>
      lateRead = SparkInternals.unopenedReader(handle)
      number
    }
  }

  def runLateRead(cluster: Cluster, reader: String): String =
    cluster.on(reader)(Try(lateRead()).failed.get.getClass.getSimpleName)

  def firstOfEach(shuffle: Shuffle) = shuffle.rows.mapPartitions(_.take(1).map(Shuffle.checked))

  def wideCogroup(cluster: Cluster, writer: String) = {
    val sides = (0 until 16).map { side =>
      Pinned(cluster.sc.parallelize(0 until 640, 1).map(key => (key, key + side)), writer)
    }
    new CoGroupedRDD[Int](sides, new HashPartitioner(Slots)).mapValues(_.toVector.flatten[Any])
  }
}
