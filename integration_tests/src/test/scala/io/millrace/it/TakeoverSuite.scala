package io.millrace.it

import java.nio.file.{Files, Path, StandardCopyOption}

import scala.util.Try

import io.millrace.it.support._
import io.millrace.metrics.Counter._
import org.apache.spark.TaskContext
import org.apache.spark.deploy.SparkInternals

/** With fallback on, as it is by default, a fault of UCX fails no task while the peer lives. */
class TakeoverSuite extends SparkSuite {
  private val shared = new Shared(
    Cluster.of(2, 1, Cluster.WithFallback, "spark.shuffle.io.maxRetries" -> "0")
  )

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

    def awaitUcxAgain(): Unit = {
      val small = new Shuffle(cluster, Seq(writer))
      Patience.until("UCX is used again") {
        cluster.observe(small.readOn(reader)).counted(NETTY_BYTES_READ) == 0
      }
      assertAllOverUcx(cluster.observe(shuffle.readOn(reader)))
      awaitFullPools(cluster)
    }
  }

  private def assertResumed(run: Run[_]): Unit = {
    assert(run.failures.isEmpty)
    assert(run.counted(BLOCKS_RESUMED) == 1)
    assert(run.counted(UCX_BYTES_READ) > 0)
    assert(
      run.counted(UCX_BYTES_READ) + run.counted(NETTY_BYTES_READ) == run.read(_.remoteBytesRead)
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

  test("Netty resumes inside a block when the peer freezes, and UCX is used again later", Slow) {
    new Scene {
      val server = cluster.process(writer)
      def said = warnings(cluster.log(reader)).filter(_.contains("over Netty"))
      assertResumed(readWith(server.whileFrozen {
        gate.open()
        Patience.until("the reader has given up on UCX")(said.nonEmpty)
      }))
      awaitUcxAgain()
      assert(said.size == 1 && said.head.contains(s"2 blocks of executor $writer"))
    }
  }

  test("a task ends while a thread of its own waits for Netty to resume a block", Slow) {
    new Scene {
      val end = Gate(cluster)
      val job = Pinned(shuffle.rows.mapPartitions(TakeoverSuite.readAside(gate, end)), reader)
      def said = warnings(cluster.log(reader)).count(_.contains("over Netty"))
      val before = said
      val result = job.countAsync()
      gate.awaitTask()
      cluster.process(writer).whileFrozen {
        gate.open()
        Patience.until("the reader has given up on UCX")(said > before)
        Thread.sleep(500)
        end.open()
        Patience.until("the job has ended")(result.isCompleted)
      }
      assert(result.get() == 0)
      awaitUcxAgain()
    }
  }

  test("Netty resumes inside a block whose file was replaced by an equal one") {
    new Scene {
      val file = shuffle.dataFile(0)
      assertResumed(readWith {
        replace(file)(_ => ())
        gate.open()
      })
      awaitUcxAgain()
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

  test("a short file ends in a fetch failure when Netty has tried too") {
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
      awaitUcxAgain()
    }
  }

  test("a long pause of the driver does not even disturb a fetch", Slow) {
    new Scene {
      assertAllOverUcx(readWith(new Process(ProcessHandle.current.pid).pause(13, gate)))
      assertAllOverUcx(cluster.observe(new Shuffle(cluster, Seq(reader)).readOn(writer)))
    }
  }
}

object TakeoverSuite {

  /** As `pipe` does: another thread reads the rows, and the task does not wait for it. */
  private def readAside(inside: Gate, end: Gate): Iterator[Any] => Iterator[Int] = rows => {
    val task = TaskContext.get()
    val thread = new Thread(() => Try(SparkInternals.asPartOf(task)(inside.afterFirst(rows).size)))
    thread.start()
    end.pass()
    Iterator.empty
  }
}
