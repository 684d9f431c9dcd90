package io.millrace.it

import java.nio.file.{Files, Paths}

import io.millrace.it.support._
import io.millrace.it.support.Cluster.ucx
import org.scalatest.{BeforeAndAfterAll, DoNotDiscover}
import org.scalatest.funsuite.AnyFunSuite

/** The options of docs/install.md on real YARN, whose host has neither Millrace nor UCX. */
@DoNotDiscover
class YarnSuite extends AnyFunSuite with BeforeAndAfterAll {
  private lazy val yarn = {
    val started =
      new Yarn(sys.env.getOrElse("MILLRACE_YARN", fail("Run it by ci/matrix --group yarn.")))
    started.host.run(StandaloneSuite.HideUcx)
    started.host.run(s"tar -C '${Cluster.condaUcx("1.22")}' -czf ucx.tar.gz lib")
    started
  }

  override def afterAll(): Unit = yarn.close()

  Seq("client", "cluster").foreach { mode =>
    test(s"in $mode mode, UCX serves, and the shuffle service when an executor is gone") {
      val directory = Cluster.newDirectory()
      val shipped = Paths.get(Launch.Jar).getFileName.toString
      val launch = new Launch(
        directory,
        "yarn",
        Cluster.WithFallback,
        ucx("home", "ucx"),
        ucx("devices", "lo"),
        "spark.executor.extraClassPath" -> shipped,
        "spark.shuffle.service.enabled" -> "true",
        "spark.shuffle.readHostLocalDisk" -> "false",
        "spark.yarn.jars" -> s"local:${sys.env("SPARK_HOME")}/jars/*",
        "spark.yarn.stagingDir" -> directory.toString,
        "spark.yarn.maxAppAttempts" -> "1"
      )
      val options = Seq("--deploy-mode", mode, "--jars", Launch.Jar) ++
        Seq("--driver-class-path", if (mode == "client") Launch.Jar else shipped) ++
        Seq("--archives", s"${yarn.directory}/ucx.tar.gz#ucx")
      val job = JobJar.arguments(ServiceJob, directory) :+ s"$directory/seen"

      yarn.run(launch.command("spark-submit", options ++ job: _*), directory)

      assert(Files.readString(directory.resolve("seen")) == ServiceJob.Right)
      val log = Cluster.logLines(directory.resolve("driver.log"))
      val summary = log.filter(_.contains("Shuffle bytes read")).mkString
      assert(summary.matches(".*iB over UCX, .*iB by Spark's fetcher, .*tcp/lo; fallbacks: none."))
      assert(!log.exists(_.matches(".* (WARN|ERROR) io.millrace.*")), directory)
    }
  }
}
