package io.millrace.it

import java.nio.file.{Files, Path}

import io.millrace.it.support._
import io.millrace.metrics.Counter._
import org.apache.spark.{ShuffleDependency, TaskContext}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.rdd.RDD

/** What holds at a loss, wherever the copies lie. A killed executor is soon replaced. */
abstract class Losses extends SparkSuite {
  protected def copies: Seq[(String, String)]

  /** What the writer commits meanwhile has no copy, for as long as the code runs. */
  protected def withoutCopies(scene: Scene)(code: => Unit): Unit

  /** The data file or object that is the copy of a shuffle's first map. */
  protected def copyOf(scene: Scene, shuffle: NumberedShuffle): Path

  protected def start(settings: (String, String)*): Cluster = {
    val quick = Seq(
      Cluster.ucx("windowsInFlight", 2),
      Cluster.ucx("suspectAfter", "1s"),
      Cluster.ucx("deadAfter", "4s"),
      Cluster.ucx("timeout", "6s"),
      "spark.shuffle.io.maxRetries" -> "0",
      "spark.shuffle.io.connectionTimeout" -> "5s",
      // So that the tests decide when a shuffle goes.
      "spark.cleaner.periodicGC.interval" -> "1h"
    )
    Cluster.of(3, 1, copies ++ Cluster.DefaultCarriers ++ quick ++ settings: _*)
  }

  protected val shared = new Shared(start())

  /** A cluster with all its executors, and no shuffle. */
  protected class Scene(val cluster: Cluster = shared()) {
    val copied = new Copied(cluster)
    val Seq(writer, reader, third) = copied.executors(3)
    SparkInternals.cleanShuffles(cluster.sc)
    copied.await("outputs_safe", 0)
    val gate: Gate = Gate(cluster)
    val processes: Map[String, Process] =
      cluster.executors.map(id => id -> cluster.process(id)).toMap
    val victim: Process = processes(writer)

    def safe[S <: NumberedShuffle](shuffle: S, outputs: Int): S = {
      copied.await("outputs_safe", outputs.toLong)
      shuffle
    }

    def assertNothingRanAgain(run: Run[Seq[Int]], shuffle: NumberedShuffle): Unit = {
      assertRight(run.result, shuffle)
      assert(run.failures.isEmpty && run.mapTasks == 0 && run.counted(FALLBACKS) == 0)
    }

    def numbers(rows: RDD[(Int, Int)]): Seq[Int] =
      Pinned(rows.values, reader).collect().sorted.toSeq

  }

  private def dependencyOf(rows: RDD[_]) =
    rows.dependencies.head.asInstanceOf[ShuffleDependency[_, _, _]]

  private def write(cluster: Cluster, rows: RDD[_]): Unit = SparkInternals.runMapStage(
    cluster.sc,
    dependencyOf(rows)
  )

  test("a reader inside a block goes on from the copy when the writer is killed") {
    new Scene {
      val shuffle = safe(Shuffle.ofLargeBlocks(cluster, writer), 2)
      val run = cluster.observe(Patience.during(shuffle.readOn(reader, Some(gate))) {
        gate.awaitTask()
        copied.kill(writer, victim)
        gate.open()
      })
      assertNothingRanAgain(run, shuffle)
      assert(run.counted(BLOCKS_RESUMED) == 1 && run.counted(BLOCKS_TURNED_TO_COPIES) == 2)
      assert(run.read(_.totalBlocksFetched) == 2)
      assert(warnings(cluster.log(reader)).isEmpty)
      awaitFullPools(cluster)
    }
  }

  test("outputs outlive two losses in a row, for our reader and for Spark's, and are booked") {
    new Scene {
      val Seq(lossesBefore, savedBefore, lostBefore) =
        Seq("executors_lost", "outputs_saved", "outputs_lost").map(copied(_))
      val shuffle = safe(new SqlShuffle(cluster, Seq(writer), maps = 4).writeFrames(), 4)
      copied.kill(writer)
      copied.await("outputs_saved", savedBefore + 4)
      assert(copied("executors_lost") == lossesBefore + 1 && copied("task_millis_saved") > 0)
      assert(!SparkInternals.mapOutputs(shuffle.id).exists(_._1 == writer))
      copied.await("outputs_safe", 4)
      copied.kill(third)
      assertNothingRanAgain(cluster.observe(shuffle.readOn(reader)), shuffle)
      assertNothingRanAgain(cluster.observe(shuffle.fetchByHandOn(reader)), shuffle)
      assert(copied("outputs_lost") == lostBefore)
    }
  }

  test("a running map stage keeps the tasks that have a copy, and runs the others at its end") {
    new Scene {
      val attempts = new Attempts(cluster, maps = 4)
      val (first, last) = (gate, Gate(cluster))
      val rows =
        attempts.rows(cluster, Seq(writer), indeterminate = false)(Losses.at(2 -> first, 3 -> last))
      val run = cluster.watch(Patience.during(numbers(rows)) {
        first.awaitTask()
        copied.await("outputs_safe", 2)
        withoutCopies(this) {
          first.open()
          last.awaitTask()
          copied.kill(writer, victim)
        }
        last.open()
      })
      assert(run.result == attempts.expected)
      assert(attempts.runs == Seq(1, 1, 2, 1) && run.fetchFailures.isEmpty)
    }
  }

  test("a job whose indeterminate parent loses an executor ends, where stock Spark aborts it") {
    new Scene {
      val attempts = new Attempts(cluster, maps = 4)
      val rows = attempts.rows(cluster, Seq(writer), indeterminate = true)(Losses.at())
      val held = rows.mapPartitionsWithIndex(Losses.holdBefore(2, gate))
      val run = cluster.watch(Patience.during(numbers(held)) {
        gate.awaitTask() // No wait for the copies: the map tasks have waited.
        copied.kill(writer, victim)
        gate.open()
      })
      assert(run.result == attempts.expected && run.failures.isEmpty)
      assert(attempts.runs == Seq(1, 1, 1, 1))
    }
  }

  test("an indeterminate stage that gets no copies goes on, and its loss is handled as on stock") {
    new Scene {

      val next = new Attempts(cluster, maps = 4)
      val (first, last) = (Gate(cluster), Gate(cluster))
      val partly =
        next.rows(cluster, Seq(writer), indeterminate = true)(Losses.at(1 -> first, 3 -> last))
      val second = cluster.watch(Patience.during(numbers(partly)) {
        first.awaitTask()
        val firstAttempt = cluster.runningTasks.head - 1
        Patience.until("the first map is listed")(SparkInternals.listsOutput(firstAttempt))
        withoutCopies(this) {
          first.open()
          last.awaitTask()
          // Spark then leaves the stage out of its queue, though it still runs.
          Patience.until("all tasks are launched")(!SparkInternals.hasTasksToSchedule(cluster.sc))
          copied.kill(writer, victim)
          // The first map has a copy, but runs again, so no child may start on it.
          assert(!SparkInternals.listsOutput(firstAttempt))
        }
        last.open()
      })
      assert(second.result == next.expected && second.fetchFailures.isEmpty)
      // In the stage's first attempt, which a rerun of the whole would not be.
      assert(second.tasks.forall(_.stageAttemptId == 0) && next.runs == Seq(2, 2, 2, 1))
    }
  }

  test("the copies of a stage that was rolled back never stand in for its next attempt") {
    new Scene {
      val attempts = new Attempts(cluster, maps = 4)
      val last = Gate(cluster)
      val rows = attempts.rows(cluster, Seq(writer), indeterminate = true)(Losses.at(3 -> last))
      val shuffleId = dependencyOf(rows).shuffleId
      var lastOfFirstAttempt = 0L

      val run = cluster.watch(
        Patience.during(numbers(rows.mapPartitionsWithIndex(Losses.holdBefore(2, gate)))) {
          last.awaitTask()
          lastOfFirstAttempt = cluster.runningTasks.max
          // Within the job, since newer Sparks roll back only a stage that has had an attempt.
          Patience.until("the second map is listed")(
            SparkInternals.listsOutput(lastOfFirstAttempt - 2)
          )
          SparkInternals.forgetOutput(shuffleId, mapIndex = 1)
          last.open()
          gate.awaitTask()
          copied.kill(writer, victim)
          gate.open()
        }
      )
      assert(attempts.runs == Seq(2, 2, 2, 2) && copied("made") >= 8)
      assert(run.result == attempts.expected && run.failures.isEmpty)
      assert(SparkInternals.mapOutputs(shuffleId).forall(_._2 > lastOfFirstAttempt))
    }
  }

  test("a barrier stage's tasks end with their copies made") {
    new Scene {
      val rows = cluster.sc
        .parallelize(0 until 300, 3)
        .barrier()
        .mapPartitions(_.map(n => (n, n)))
        .groupByKey(2)
      write(cluster, rows)
      copied.kill(writer, victim)
      copied.executors(3) // Spark counts the slots for a barrier stage, even one that it skips.
      val run = cluster.watch(Pinned(rows.keys, reader).collect().sorted.toSeq)
      assert(run.result == (0 until 300) && run.mapTasks == 0 && run.failures.isEmpty)
    }
  }

  test("a barrier stage that is still running is left to Spark, whatever has a copy") {
    new Scene {
      val rows = cluster.sc
        .parallelize(0 until 3, 3)
        .barrier()
        .mapPartitions(Losses.slowOn(reader, gate))
        .groupByKey(2)
      val running = SparkInternals.startMapStage(cluster.sc, dependencyOf(rows))
      gate.awaitTask()
      Patience.until("two tasks have ended")(cluster.runningTasks.size == 1)
      copied.await("outputs_safe", 2)
      val run = cluster.watch {
        copied.kill(writer, victim)
        // The outputs go first, and Spark takes their task back on another thread.
        Patience.until("Spark has taken a task back")(cluster.hasEndedTasks)
      }
      // Spark may by now have gone on to kill the stage's last task.
      assert(
        run.failures.map(_.toString).filterNot(_.startsWith("TaskKilled")) == Seq("Resubmitted")
      )
      running.cancel()
      gate.open()
    }
  }

  test("a reader leaves a silent executor for its copies, and no task fails") {
    new Scene {
      val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 3).write(), 3)
      val run = cluster.observe(victim.whileFrozen(shuffle.readOn(reader)))
      assertNothingRanAgain(run, shuffle)
      assert(run.counted(BLOCKS_TURNED_TO_COPIES) == 3)
    }
  }

  test("Spark's reader, which fails at a silent executor before it is lost, runs no map again") {
    new Scene {
      val shuffle = safe(new SqlShuffle(cluster, Seq(writer), maps = 4).write(), 4)
      val run = cluster.watch(victim.whileFrozen(shuffle.readInOneTask(reader, byHand = true)))
      assertRight(run.result, shuffle)
      assert(run.fetchFailures.size == 1 && run.mapTasks == 0)
      assert(cluster.executors.contains(writer))
    }
  }

  test("if Spark's reader fails at the copy too, the map runs again after one more attempt") {
    new Scene {
      val shuffle = safe(new SqlShuffle(cluster, Seq(writer), maps = 1).write(), 1)
      Seq(shuffle.dataFile(0), copyOf(this, shuffle)).foreach(Files.delete)
      val run = cluster.watch(shuffle.readInOneTask(reader, byHand = true))
      assertRight(run.result, shuffle)
      assert(run.fetchFailures.size == 2 && run.mapTasks == 1)
    }
  }

  test("a fetch failure costs only the damaged output, and not the rest of its executor's") {
    new Scene {
      val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 4).write(), 4)
      Damage.flip(shuffle.dataFile(2), 40000, 1)
      val run = cluster.watch(shuffle.readOn(reader))
      assertRight(run.result, shuffle)
      assert(run.fetchFailures.size == 1 && run.mapTasks == 1)
    }
  }

  test("a deleted file is read from its copy") {
    new Scene {
      val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 3).write(), 3)
      shuffle.atMap(1) { (shuffleId, mapId) =>
        SparkInternals.resolver.removeDataByMap(shuffleId, mapId)
        Thread.sleep(1100) // A server trusts its cache for a second.
      }
      Seq(writer, reader).foreach(on =>
        assertNothingRanAgain(cluster.observe(shuffle.readOn(on)), shuffle)
      )
    }
  }

  Seq[(String, Path => Unit)](
    "flipped bit" -> (Damage.flip(_, 40000, 1)),
    "missing end" -> (Damage.cut(_, 40000))
  ).foreach { case (fault, damage) =>
    test(s"a copy with a $fault gives no wrong answer: its map runs again") {
      new Scene {
        val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 1).write(), 1)
        damage(copyOf(this, shuffle))
        copied.kill(writer, victim)
        val run = cluster.watch(shuffle.readOn(reader))
        assertRight(run.result, shuffle)
        assert(run.fetchFailures.size == 1 && run.mapTasks == 1)
      }
    }
  }

  test("of two attempts of a speculated task, the one that Spark lists is the one that is read") {
    val speculation = Seq(
      "" -> "true",
      ".interval" -> "50ms",
      ".multiplier" -> "1",
      ".quantile" -> "0.5",
      ".efficiency.enabled" -> "false"
    )
      .map { case (key, value) => s"spark.speculation$key" -> value }
    // Spark speculates only on another host.
    val hosts = new SparkInternals.Standalone(
      Seq("127.0.0.1", "localhost", "localhost"),
      Cluster.newDirectory()
    )
    try
      new Scene(fresh(new Cluster(hosts.url, copies ++ Cluster.DefaultCarriers ++ speculation))) {
        val rows =
          cluster.sc.parallelize(0 until 3, 3).flatMap(Losses.slowAtFirst(gate)).groupByKey(2)
        val shuffleId = dependencyOf(rows).shuffleId
        val written = cluster.watch(write(cluster, rows))
        assert(written.tasks.exists(_.taskInfo.speculative))
        gate.open()
        copied.awaitAtLeast("outputs_safe", 3)
        val listed = SparkInternals.mapOutputs(shuffleId)
        val winner = listed.head._1
        copied.kill(winner, processes(winner))
        val run = cluster.watch(rows.values.collect().flatten.toSet)
        assert(run.result == listed.map(_._2).toSet && run.mapTasks == 0)
      }
    finally {
      stopCluster()
      hosts.close()
    }
  }

  test("a reader on the writer's host leaves it for the copies too") {
    new Scene(fresh(start("spark.shuffle.readHostLocalDisk" -> "true"))) {
      val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 3).write(), 3)
      val run = cluster.observe(victim.whileFrozen(shuffle.readOn(reader)))
      assertNothingRanAgain(run, shuffle)
      assert(run.counted(BLOCKS_TURNED_TO_COPIES) == 3)
    }
  }

  test("decommissioning migrates an executor's own outputs, and leaves all others where they are") {
    new Scene(fresh(start(FeaturesSuite.Decommissioning: _*))) {
      val shuffle = safe(new Shuffle(cluster, Seq(writer, third), maps = 8).write(), 8)
      assert(SparkInternals.decommission(cluster.sc, third))
      Patience.until("it has left")(!cluster.executors.contains(third))
      assert(SparkInternals.mapOutputs(shuffle.id).map(_._1).grouped(2).forall(_.head == writer))
      copied.await("outputs_safe", 8)
      copied.kill(writer, victim)
      assertNothingRanAgain(cluster.observe(shuffle.readOn(reader)), shuffle)
    }
  }

  test("with the shuffle service, outputs outlive their executor's files") {
    val service = new ShuffleService
    try
      new Scene(fresh(start(service.settings: _*))) {
        val shuffle = safe(new Shuffle(cluster, Seq(writer), maps = 3).write(), 3)
        (0 until 3).map(shuffle.dataFile).foreach(Files.delete)
        copied.kill(writer, victim)
        assertNothingRanAgain(cluster.observe(shuffle.readOn(reader)), shuffle)
        assertNothingRanAgain(cluster.observe(shuffle.readOn(third)), shuffle)
      }
    finally {
      stopCluster()
      service.close()
    }
  }

  test("a secured cluster copies only encrypted bytes, which Spark's writer may have written") {
    val secured = Seq(
      "spark.authenticate" -> "true",
      "spark.authenticate.secret" -> "a secret for this test",
      "spark.network.crypto.enabled" -> "true",
      "spark.io.encryption.enabled" -> "true",
      "spark.shuffle.compress" -> "false",
      Cluster.ucx("writer.enabled", false)
    )
    new Scene(fresh(start(secured: _*))) {
      val shuffle = safe(new SqlShuffle(cluster, Seq(writer)).write(), 3)
      val stored = new String(Files.readAllBytes(copyOf(this, shuffle)), "ISO-8859-1")
      assert(stored.length > 100000 && !stored.contains("row 1"))
      copied.kill(writer, victim)
      assertNothingRanAgain(cluster.observe(shuffle.readOn(reader)), shuffle)
    }
  }
}

/** Functions for tasks, apart from the suite, which cannot be sent to them. */
private object Losses {
  def at(gates: (Int, Gate)*): Int => Unit = {
    val byMap = gates.toMap
    map => byMap.get(map).foreach(_.pass())
  }

  def holdBefore[T](partition: Int, gate: Gate): (Int, Iterator[T]) => Iterator[T] =
    (index, rows) => {
      if (index == partition) gate.pass()
      rows
    }

  def slowOn(executor: String, gate: Gate): Iterator[Int] => Iterator[(Int, Int)] = rows => {
    if (org.apache.spark.SparkEnv.get.executorId == executor) gate.pass()
    rows.map(n => (n, n))
  }

  def slowAtFirst(gate: Gate): Int => Seq[(Int, Long)] = map => {
    if (map == 0 && TaskContext.get.attemptNumber == 0) gate.pass()
    (0 until 10).map(_ -> TaskContext.get.taskAttemptId)
  }
}
