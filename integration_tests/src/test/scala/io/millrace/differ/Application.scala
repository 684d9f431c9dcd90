package io.millrace.differ

import scala.collection.JavaConverters._

import org.apache.commons.lang3.exception.ExceptionUtils
import org.apache.spark.{DifferInternals, SparkConf, SparkContext, SparkEnv}
import org.apache.spark.shuffle.FrameInternals
import org.apache.spark.sql.SparkSession
import org.slf4j.LoggerFactory

/** A Spark application that runs the cases of one `Settings`, one at a time. */
final class Application(val settings: Settings, manager: String) extends AutoCloseable {
  private val sc = new SparkContext(
    new SparkConf()
      .setMaster(settings.master)
      .setAppName("differ")
      .set("spark.shuffle.manager", manager)
      .setAll(Application.Fixed ++ settings.conf)
  )
  private lazy val spark = SparkSession.builder().getOrCreate()
  private val recorder = new Recorder(sc)

  DifferInternals.stopStatusListener(sc)
  sc.addSparkListener(recorder)

  // This shuffle also makes Spark choose its codec, before any program changes a live setting.
  private val managers = Application.managersInTasks(sc)
  require(managers == Set(manager), s"Tasks use $managers in place of $manager.")
  recorder.take()

  private val ownCipher = manager.startsWith("io.millrace") && CipherCheck.isOwn

  def run(testCase: Case): Outcome = withLive(testCase.live) {
    DifferInternals.restartRddIds(sc)
    val firstShuffle = DifferInternals.spendShuffleId(sc)
    try {
      val (records, plan) = testCase.program match {
        case program: RddProgram => (RddRunner.run(sc, program), Nil)
        case program: SqlProgram => (SqlRunner.run(spark, program), Nil)
        case program: BulkProgram => BulkRunner.run(spark, program)
      }
      val (tasks, shuffles) = recorder.take()
      val mayHoldFrames =
        manager.startsWith("io.millrace") && !testCase.program.isInstanceOf[RddProgram]
      if (!sc.isLocal && manager.startsWith("io.millrace"))
        try CarrierCheck(sc, settings)
        finally recorder.take()
      Outcome.Finished(
        records,
        tasks,
        shuffles,
        plan,
        mayHoldFrames && holdsFramesFrom(firstShuffle),
        ownCipher
      )
    } catch {
      case e: Exception =>
        LoggerFactory.getLogger(getClass).error(testCase.describe.mkString("Failed: ", "; ", ""), e)
        sc.cancelAllJobs()
        recorder.take()
        Application.failure(e)
    }
  }

  /** In local mode it runs no job, which would give the two sides different ids for their tasks. */
  private def holdsFramesFrom(shuffleId: Int): Boolean =
    if (sc.isLocal) FrameInternals.holdsFramesFrom(shuffleId)
    else
      try Application.executorsHoldFramesFrom(sc, shuffleId)
      finally recorder.take()

  private def withLive[T](changes: Conf)(code: => T): T = {
    val conf = SparkEnv.get.conf
    val before = changes.keys.toList.map(key => key -> conf.getOption(key))
    conf.setAll(changes)
    try code
    finally before.foreach { case (key, value) => value.fold(conf.remove(key))(conf.set(key, _)) }
  }

  override def close(): Unit = {
    sc.stop()
    SparkSession.clearActiveSession()
    SparkSession.clearDefaultSession()
  }
}

private object Application {
  private val Fixed: Conf = Map(
    "spark.shuffle.ucx.devices" -> "lo",
    "spark.shuffle.readHostLocalDisk" -> "false",
    "spark.driver.host" -> "127.0.0.1",
    "spark.scheduler.minRegisteredResourcesRatio" -> "1",
    "spark.cores.max" -> "2",
    "spark.task.maxFailures" -> "2",
    // For answers that repeat. A heartbeat updates the metrics of a reader that stopped early.
    "spark.executor.heartbeatInterval" -> "1h",
    "spark.network.timeout" -> "2h",
    "spark.shuffle.reduceLocality.enabled" -> "false",
    "spark.sql.autoBroadcastJoinThreshold" -> "-1",
    "spark.sql.datetime.java8API.enabled" -> "true",
    // For speed.
    "spark.ui.enabled" -> "false",
    "spark.broadcast.blockSize" -> "32k",
    "spark.broadcast.compress" -> "false",
    "spark.buffer.pageSize" -> "256k",
    "spark.diskStore.subDirectories" -> "2",
    "spark.sql.artifact.isolation.enabled" -> "false",
    "spark.sql.codegen.cache.maxEntries" -> "2000",
    "spark.sql.ui.explainMode" -> "simple"
  )

  private def managersInTasks(sc: SparkContext): Set[String] =
    sc.parallelize(0 to 1, 2).map(_ => DifferInternals.shuffleManager).distinct(1).collect().toSet

  private def executorsHoldFramesFrom(sc: SparkContext, shuffleId: Int): Boolean =
    sc.parallelize(0 to 1, 2).map(_ => FrameInternals.holdsFramesFrom(shuffleId)).reduce(_ || _)

  private def failure(e: Exception): Outcome.Failed = {
    val causes = ExceptionUtils.getThrowableList(e).asScala.map(_.toString)
    Outcome.Failed(
      // An aborted stage names its fetch failure on the second line.
      causes.last.split('\n').take(2).mkString(" ").take(500),
      outOfMemory = causes.exists(_.contains("OutOfMemoryError"))
    )
  }
}
