package io.millrace.it.odd

import io.millrace.it.support.{Cluster, Launch, Program}
import io.millrace.it.support.Cluster.ucx
import io.millrace.spark.UcxShuffleManager

/** Runs odd jobs through spark-submit, by default in heaps of 1 GB. */
object Submission {

  /** `MILLRACE_MANAGER=sort` shows that stock Spark passes the tests itself. */
  val Tested: String = sys.env.getOrElse("MILLRACE_MANAGER", classOf[UcxShuffleManager].getName)

  def answers(
      manager: String,
      jobs: Seq[OddJob],
      heap: String = "1g",
      collector: String = "Serial"
  ): Map[OddJob, String] = {
    val directory = Cluster.newDirectory()
    val classPath = Seq(classOf[UcxShuffleManager], getClass).map(Cluster.sourceOf).mkString(":")
    val settings = Seq(
      Cluster.Manager -> manager,
      ucx("fallback.enabled", false),
      ucx("devices", "lo"),
      ucx("home", Cluster.UcxHome),
      "spark.ui.enabled" -> "false",
      "spark.sql.catalogImplementation" -> "in-memory",
      "spark.driver.memory" -> heap,
      "spark.driver.extraClassPath" -> classPath,
      "spark.driver.extraJavaOptions" -> Cluster
        .jvmOptionsFor(directory, "driver")
        .replace("Serial", collector),
      "spark.executor.extraClassPath" -> classPath,
      Cluster.ExecutorOptions -> Cluster.jvmOptionsFor(directory, Cluster.ExecutorName)
    )
    val command = Seq(Launch.script("spark-submit"), "--master", "local") ++
      settings.flatMap { case (key, value) => Seq("--conf", s"$key=$value") } ++
      Seq("--class", classOf[OddJob].getName, "spark-internal") ++ jobs.map(_.name)
    val output = new Program(command, directory).finish()
    jobs.flatMap { job =>
      val prefix = OddJob.prefix(job.name)
      output.find(_.startsWith(prefix)).map(job -> _.stripPrefix(prefix))
    }.toMap
  }
}
