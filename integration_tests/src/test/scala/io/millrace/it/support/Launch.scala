package io.millrace.it.support

import java.nio.file.Path

import io.millrace.it.support.Cluster.{jvmOptionsFor, ucx}
import io.millrace.spark.UcxShuffleManager
import org.apache.spark.deploy.SparkInternals
import org.scalatest.Assertion
import org.scalatest.Assertions._

/** An application of two executors, started by one of Spark's scripts as docs/install.md says. */
final class Launch(val directory: Path, master: String, settings: (String, String)*) {

  /** The script, its options, and then these arguments. */
  def command(script: String, arguments: String*): Seq[String] = {
    val all = Seq(
      ucx("fallback.enabled", false),
      ucx("home", Cluster.UcxHome),
      Cluster.ExecutorOptions -> jvmOptionsFor(directory, Cluster.ExecutorName),
      "spark.cores.max" -> "2",
      "spark.scheduler.minRegisteredResourcesRatio" -> "1",
      "spark.scheduler.maxRegisteredResourcesWaitingTime" -> "3m",
      "spark.locality.wait" -> "0"
    ) ++ settings
    Seq(Launch.script(script), "--master", master) ++ Launch.Millrace ++
      Seq("--driver-java-options", jvmOptionsFor(directory, "driver")) ++
      all.flatMap { case (key, value) => Seq("--conf", s"$key=$value") } ++ arguments
  }

  /** By the driver's last word: some bytes were remote, and all of those took that transport. */
  def assertAllOver(transport: String): Assertion =
    assertSummary(
      s".*iB over UCX, 0.0 B over the Netty carrier, 0.0 B by Spark.*UCX transport: $transport; fallbacks: none."
    )

  def assertAllOverTheNettyCarrier(): Assertion = assertSummary(
    ".* 0.0 B over UCX, [^,]*iB over the Netty carrier, 0.0 B by Spark.*; fallbacks: none."
  )

  private def assertSummary(pattern: String): Assertion = {
    val log = Cluster.logLines(directory.resolve("driver.log"))
    assert(log.filter(_.contains("Shuffle bytes read")).mkString.matches(pattern), directory)
    assert(!log.exists(_.matches(".* (WARN|ERROR) io.millrace.*")), directory)
    assert(!directory.toFile.list.exists(_.endsWith(".crash")), directory)
  }
}

object Launch {
  val Jar: String = Cluster.sourceOf(classOf[UcxShuffleManager]).toString

  private val Millrace: Seq[String] =
    Seq("--conf", "spark.shuffle.manager=io.millrace.spark.UcxShuffleManager") ++ {
      if (SparkInternals.isAtLeast(4, 0)) Seq("--jars", Jar)
      else Seq("--driver-class-path", Jar, "--conf", s"spark.executor.extraClassPath=$Jar")
    }

  /** The setting that puts a library before Millrace on the executors' class path. */
  def executorClassPath(library: Path): (String, String) =
    "spark.executor.extraClassPath" ->
      (if (SparkInternals.isAtLeast(4, 0)) s"$library" else s"$library:$Jar")

  /** On `local-cluster`, over loopback. */
  def local(): Launch = localWith()

  /** The same, with settings that replace or add to the usual ones. */
  def localWith(settings: (String, String)*): Launch = new Launch(
    Cluster.newDirectory(),
    "local-cluster[2,1,1024]",
    Seq(ucx("devices", "lo"), "spark.sql.catalogImplementation" -> "in-memory") ++ settings: _*
  )

  def script(name: String): String = s"${sys.env("SPARK_HOME")}/bin/$name"
}
