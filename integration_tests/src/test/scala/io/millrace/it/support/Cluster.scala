package io.millrace.it.support

import java.nio.file.{Files, Path, Paths}

import scala.collection.JavaConverters._
import scala.reflect.ClassTag

import io.millrace.metrics.Counter
import io.millrace.spark.UcxShuffleManager
import org.apache.spark.{SparkConf, SparkContext, SparkEnv}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.sql.SparkSession
import org.slf4j.LoggerFactory

/** A Spark application whose driver is this process. Fallback is off unless `settings` say so. */
final class Cluster(master: String, settings: Seq[(String, String)]) extends AutoCloseable {
  import Cluster._

  val directory: Path = newDirectory()
  private val driverLogStart = {
    // A process's first line also clears the log of the run before.
    LoggerFactory.getLogger(getClass).info(s"The next cluster logs to $directory.")
    logLines(DriverLog).size
  }
  private val recorder = new Recorder

  val sc: SparkContext = new SparkContext(conf)
  sc.addSparkListener(recorder)
  lazy val spark: SparkSession = SparkSession.builder().getOrCreate()

  private def conf: SparkConf = {
    val (jvmOptions, others) = settings.partition(_._1 == ExecutorOptions)
    val options = jvmOptionsFor(directory, ExecutorName) +: jvmOptions.map(_._2)
    new SparkConf()
      .setMaster(master)
      .setAppName(directory.getFileName.toString)
      .setAll((Defaults ++ others).toMap.filter(_._2 != null))
      .set(ExecutorOptions, options.mkString(" "))
  }

  def executors: Seq[String] = SparkInternals.executorIds(sc)

  /** Waits until there are this many executors, and each has started its carriers. */
  def awaitExecutors(count: Int): Seq[String] = {
    Patience.until(s"$count executors have registered")(executors.size == count)
    if (sc.getConf.get(Manager) != "sort") {
      executors.foreach { id =>
        Patience.until(s"executor $id has started its carriers") {
          log(id).exists(_.contains("serves shuffle blocks"))
        }
      }
    }
    executors
  }

  /** Runs the code in a task on that executor. */
  def on[T: ClassTag](executor: String)(code: => T): T = {
    val task = sc.parallelize(Seq(0), 1).map(_ => (SparkEnv.get.executorId, code))
    val (ranOn, result) = Pinned(task, executor).collect().head
    assert(ranOn == executor, s"the task for executor $executor ran on $ranOn")
    result
  }

  def counters(executor: String): Map[Counter, Long] =
    on(executor)(Counter.values.map(counter => counter -> manager.metrics.get(counter)).toMap)

  def windowsInUse(executor: String): Long =
    on(executor)(manager.transportState.get.windowsInUse.toLong)

  def process(executor: String): Process = new Process(on(executor)(ProcessHandle.current.pid))

  /** Whether a task has ended since `watch` or `observe` began. */
  def hasEndedTasks: Boolean = recorder.hasEnded

  def runningTasks: Seq[Long] = {
    SparkInternals.drainEvents(sc)
    recorder.running
  }

  def log(executor: String): Seq[String] = logLines(directory.resolve(s"executor-$executor.log"))

  def driverLog: Seq[String] = logLines(DriverLog).drop(driverLogStart)

  /** Runs jobs, and gives their result with what Spark and Millrace counted meanwhile. */
  def observe[T](jobs: => T): Run[T] = {
    val before = executors.map(id => id -> counters(id)).toMap
    val run = watch(jobs)
    val growth = executors.flatMap { id =>
      counters(id).map { case (counter, now) =>
        counter -> (now - before.get(id).fold(0L)(_(counter)))
      }
    }
    run.copy(counted = growth.groupBy(_._1).map { case (key, parts) => key -> parts.map(_._2).sum })
  }

  /** The same without Millrace's counters, for which every executor must answer. */
  def watch[T](jobs: => T): Run[T] = {
    SparkInternals.drainEvents(sc)
    recorder.take()
    val result = jobs
    SparkInternals.drainEvents(sc)
    Run(result, recorder.take(), Map.empty)
  }

  override def close(): Unit = {
    sc.stop()
    SparkSession.clearActiveSession()
    SparkSession.clearDefaultSession()
    val crashes = Files.list(directory)
    try assert(!crashes.iterator.asScala.exists(_.toString.endsWith(".crash")), s"see $directory")
    finally crashes.close()
  }
}

object Cluster {
  val Manager = "spark.shuffle.manager"
  val ExecutorOptions = "spark.executor.extraJavaOptions"
  val Stock: (String, String) = Manager -> "sort"
  val WithFallback: (String, String) = ucx("fallback.enabled", "true")

  /** As a user has them, and so with the Netty carrier. The variable keeps any RDMA card out. */
  val DefaultCarriers: Seq[(String, String)] =
    Seq("fallback.enabled", "devices").map(name => (ucx(name, "")._1, null)) :+
      ("spark.executorEnv.UCX_NET_DEVICES" -> "lo")

  val ExecutorName = "executor-{{EXECUTOR_ID}}"

  /** The prefix of the UCX under test; empty for the system's. */
  val UcxHome: String = sys.props.getOrElse("millrace.ucx.home", "")

  /** Leaves the choice of UCX to each executor's own options. */
  val NoUcxHome: (String, String) = (ucx("home", "")._1, null)

  def ucx(name: String, value: Any): (String, String) = s"spark.shuffle.ucx.$name" -> value.toString

  /** Executor processes, ready for work. */
  def of(executors: Int, slots: Int, settings: (String, String)*): Cluster = {
    val cluster = new Cluster(s"local-cluster[$executors,$slots,1024]", settings)
    try cluster.awaitExecutors(executors)
    catch {
      case e: Throwable =>
        cluster.close()
        throw e
    }
    cluster
  }

  def local(settings: (String, String)*): Cluster = new Cluster("local[2]", settings)

  /** The shuffle manager of the process that calls this. */
  def manager: UcxShuffleManager = SparkInternals.shuffleManager.asInstanceOf[UcxShuffleManager]

  /** A fresh directory beside the logs, which stays for whoever looks into a failure. */
  def newDirectory(): Path =
    Files.createTempDirectory(Files.createDirectories(DriverLog.getParent), "cluster-")

  /** The prefix of a UCX from conda-forge, such as "1.22". */
  def condaUcx(version: String): String = {
    val variable = s"MILLRACE_UCX_${version.replace('.', '_')}"
    sys.env.getOrElse(variable, sys.error(s"Set $variable to a UCX prefix, as ci/lib.sh does."))
  }

  /** For a JVM that starts quickly, and logs to a file of that name. */
  def jvmOptionsFor(directory: Path, name: String): String = Seq(
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    s"-Dlog4j2.configurationFile=$LogSettings",
    s"-Dmillrace.log=$directory/$name.log",
    s"-XX:ErrorFile=$directory/$name.crash"
  ).mkString(" ")

  /** The jar or directory that holds the class. */
  def sourceOf(member: Class[_]): Path =
    Paths.get(member.getProtectionDomain.getCodeSource.getLocation.toURI)

  private val TestClasses = sourceOf(getClass)
  lazy val ClassPath = s"$TestClasses:${Files.readString(TestClasses.resolveSibling("classpath"))}"
  private val LogSettings = TestClasses.resolve("log4j2-tests.properties")
  private lazy val DriverLog = Paths.get(sys.props("millrace.log")).toAbsolutePath

  private lazy val Defaults = Seq(
    Manager -> classOf[UcxShuffleManager].getName,
    ucx("fallback.enabled", false),
    ucx("devices", "lo"),
    ucx("home", UcxHome),
    "spark.executor.extraClassPath" -> ClassPath,
    "spark.executor.memory" -> "1g",
    "spark.ui.enabled" -> "false",
    "spark.sql.shuffle.partitions" -> "8",
    "spark.sql.warehouse.dir" -> DriverLog.resolveSibling("warehouse").toString,
    // A pinned task waits for its executor.
    "spark.locality.wait.process" -> "1h"
  )

  def logLines(file: Path): Seq[String] =
    if (Files.exists(file)) Files.readAllLines(file).asScala.toList else Nil
}
