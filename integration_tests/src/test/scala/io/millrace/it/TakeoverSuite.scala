package io.millrace.it

import java.nio.file.{Files, Path, StandardCopyOption}

import scala.util.Try

import io.millrace.it.support._
import io.millrace.metrics.Counter
import io.millrace.metrics.Counter._
import org.scalatest.Assertion
import org.apache.spark.TaskContext
import org.apache.spark.deploy.SparkInternals

class TakeoverSuite extends Takeover("ucx", UCX_BYTES_READ) {
  override protected def assertAllCarried(run: Run[_]): Assertion = assertAllOverUcx(run)
}

class NettyTakeoverSuite extends Takeover("netty", NETTY_CARRIER_BYTES_READ) {
  override protected def assertAllCarried(run: Run[_]): Assertion = assertAllOverTheNettyCarrier(
    run
  )
}

/** With one carrier and fallback on, a fault of that carrier fails no task while the peer lives. */
abstract class Takeover(carrier: String, carried: Counter) extends SparkSuite {
  private val shared = new Shared(
    Cluster.of(
      2,
      1,
      Cluster.WithFallback,
      Cluster.ucx("carrier", carrier),
      Cluster.ucx("windowsInFlight", 2),
      "spark.shuffle.io.maxRetries" -> "0"
    )
  )

  protected def assertAllCarried(run: Run[_]): Assertion

  /** A reader that is inside a large block of the writer's when the fault comes. */
  private class Scene {
    val cluster: Cluster = shared()
    val Seq(writer, reader) = cluster.executors
    val shuffle: Shuffle = Shuffle.ofLargeBlocks(cluster, writer)
    val gate: Gate = Gate(cluster)

    /** The fault opens the gate. */
    def readWith(fault: => Unit): Run[Seq[Int]] = {
      val run = cluster.observe(Patience.during(shuffle.readOn(reader, Some(gate))) {
        gate.awaitTask()
        fault
      })
      assertRight(run.result, shuffle)
      run
    }

    def awaitCarrierAgain(): Unit = {
      val small = new Shuffle(cluster, Seq(writer))
      Patience.until("the carrier is used again") {
        cluster.observe(small.readOn(reader)).counted(NETTY_BYTES_READ) == 0
      }
      assertAllCarried(cluster.observe(shuffle.readOn(reader)))
      awaitFullPools(cluster)
    }
  }

  private def assertResumed(run: Run[_]): Unit = {
    assert(run.failures.isEmpty)
    assert(run.counted(BLOCKS_RESUMED) == 1)
    assert(run.counted(carried) > 0)
    assert(
      run.counted(carried) + run.counted(NETTY_BYTES_READ) == run.read(_.remoteBytesRead)
    )
    assert(run.read(_.remoteBlocksFetched) == 2)
  }

  /** Renames a file into place, as block migration does, and waits out the server's cache. */
  private def replace(file: Path)(edit: Array[Byte] => Unit): Unit = {
    val bytes = Files.readAllBytes(file)
    edit(bytes)
    val copy = Files.write(file.resolveSibling("copy"), bytes)
    Files.move(copy, file, StandardCopyOption.REPLACE_EXISTING)
    Thread.sleep(1500)
  }

  test(
    "Spark resumes inside a block when the peer freezes, and the carrier is used again later",
    Slow
  ) {
    new Scene {
      val server = cluster.process(writer)
      def said = warnings(cluster.log(reader)).filter(_.contains("by Spark's fetcher"))
      assertResumed(readWith(server.whileFrozen {
        gate.open()
        Patience.until("the reader has given up on the carrier")(said.nonEmpty)
      }))
      awaitCarrierAgain()
      assert(said.size == 1 && said.head.contains(s"2 blocks of executor $writer"))
    }
  }

  test("a task ends while a thread of its own waits for Spark to resume a block", Slow) {
    new Scene {
      val end = Gate(cluster)
      val job = Pinned(shuffle.rows.mapPartitions(Takeover.readAside(gate, end)), reader)
      def said = warnings(cluster.log(reader)).count(_.contains("by Spark's fetcher"))
      val before = said
      val result = job.countAsync()
      gate.awaitTask()
      cluster.process(writer).whileFrozen {
        gate.open()
        Patience.until("the reader has given up on the carrier")(said > before)
        Thread.sleep(500)
        end.open()
        Patience.until("the job has ended")(result.isCompleted)
      }
      assert(result.get() == 0)
      awaitCarrierAgain()
    }
  }

  test("Spark resumes inside a block whose file was replaced by an equal one") {
    new Scene {
      val file = shuffle.dataFile(0)
      assertResumed(readWith {
        replace(file)(_ => ())
        gate.open()
      })
      awaitCarrierAgain()
    }
  }

  test("two versions of a block are never spliced") {
    new Scene {
      val file = shuffle.dataFile(0)
      val run = readWith {
        replace(file)(bytes => bytes(100) = (bytes(100) ^ 1).toByte)
        gate.open()
      }
      assert(run.fetchFailures.map(_.mapIndex) == Seq(0))
      assert(run.fetchFailures.head.message.contains("changed on executor"))
    }
  }

  test("a short file ends in a fetch failure when Spark has tried too") {
    new Scene {
      val file = shuffle.dataFile(1)
      val run = readWith {
        Damage.cut(file, Files.size(file) - 21)
        gate.open()
      }
      assert(run.counted(FALLBACKS) == 1)
      assert(run.fetchFailures.map(_.mapIndex) == Seq(1))
    }
  }

  test("a long pause of the reader fails no task", Slow) {
    new Scene {
      val process = cluster.process(reader)
      assert(readWith(process.pause(13, gate)).failures.isEmpty)
      awaitCarrierAgain()
    }
  }

  test("a long pause of the driver does not even disturb a fetch", Slow) {
    new Scene {
      assertAllCarried(readWith(new Process(ProcessHandle.current.pid).pause(13, gate)))
      assertAllCarried(cluster.observe(new Shuffle(cluster, Seq(reader)).readOn(writer)))
    }
  }

  test("a peer that is killed inside a block ends in a fetch failure, and Spark recomputes") {
    new Scene {
      val victim = cluster.process(writer)
      val run = readWith {
        victim.kill()
        gate.open()
      }
      assert(run.fetchFailures.nonEmpty && run.counted(carried) > 0)
    }
    stopCluster()
  }
}

object Takeover {

  /** As `pipe` does: another thread reads the rows, and the task does not wait for it. */
  private def readAside(inside: Gate, end: Gate): Iterator[Any] => Iterator[Int] = rows => {
    val task = TaskContext.get()
    val thread = new Thread(() => Try(SparkInternals.asPartOf(task)(inside.afterFirst(rows).size)))
    thread.start()
    end.pass()
    Iterator.empty
  }
}
