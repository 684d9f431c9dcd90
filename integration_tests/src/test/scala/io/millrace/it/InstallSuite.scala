package io.millrace.it

import java.nio.file.{Files, Paths}

import io.millrace.it.support._
import io.millrace.it.support.Cluster.{ucx, WithFallback}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** The jar, installed where Millrace cannot run, harms no job. This needs Spark 3.5. */
@DoNotDiscover
class InstallSuite extends AnyFunSuite {
  private val ThisJava = sys.props("java.home")
  private val Local = Seq("--master", "local[2]")

  private def provided(name: String): String =
    sys.env.getOrElse(s"MILLRACE_$name", sys.error(s"Set MILLRACE_$name, as ci/matrix does."))

  private def javaHome(version: Int) = provided(s"JAVA_$version")

  private def onExecutors(home: String) = "spark.executorEnv.JAVA_HOME" -> home

  private def needs17(found: Int) = s"Millrace needs Java 17 or later, and this is Java $found."

  private def submit(launch: Launch, variable: String, options: String*): Program = {
    val arguments = options ++ JobJar.arguments(PlainJob, launch.directory)
    new Program(
      Seq("env", variable) ++ launch.command("spark-submit", arguments: _*),
      launch.directory
    )
  }

  private def warnings(launch: Launch): Seq[String] = Seq("driver", "executor-0", "executor-1")
    .flatMap(process => Cluster.logLines(launch.directory.resolve(s"$process.log")))
    .filter(_.contains("WARN io.millrace"))

  private def assertWarns(launch: Launch, times: Int, cause: String) = {
    val said = warnings(launch)
    assert(said.size == times && said.forall(_.contains(cause)), said)
  }

  test("on Java 11 with enabled=false, the job runs without a word") {
    val launch = Launch.localWith(ucx("Enabled", " FALSE"))
    assert(
      submit(launch, s"JAVA_HOME=${javaHome(11)}", Local: _*).finish().contains(PlainJob.Answer)
    )
    assert(warnings(launch).isEmpty)
  }

  Seq[(String, () => String, String)](
    ("Java 8", () => s"JAVA_HOME=${javaHome(8)}", needs17(8)),
    ("Spark 3.4", () => s"SPARK_HOME=${provided("OLD_SPARK")}", "not on Spark 3.4.")
  ).foreach { case (name, variable, cause) =>
    test(s"on $name, the job runs on Spark's shuffle with one warning") {
      val launch = Launch.localWith(WithFallback)
      assert(submit(launch, variable(), Local: _*).finish().contains(PlainJob.Answer))
      assertWarns(launch, 1, cause)
    }

    test(s"on $name with fallback off, the job stops with the cause") {
      val output = submit(Launch.local(), variable(), Local: _*).finish(status = 1)
      assert(output.exists(_.contains(cause)))
    }
  }

  test("a driver on Java 11 turns off executors on Java 17") {
    val launch = Launch.localWith(WithFallback, ucx("Enabled", true), onExecutors(ThisJava))
    val output = submit(launch, s"JAVA_HOME=${javaHome(11)}").finish()
    assert(
      output.contains(PlainJob.Answer) && output.contains(PlainJob.Javas + Runtime.version.feature)
    )
    assertWarns(launch, 1, needs17(11))
  }

  test("executors on Java 8 use Spark's shuffle under a driver on Java 17") {
    val launch = Launch.localWith(WithFallback, onExecutors(javaHome(8)))
    val output = submit(launch, s"JAVA_HOME=$ThisJava").finish()
    assert(output.contains(PlainJob.Answer) && output.contains(PlainJob.Javas + "1.8"))
    assertWarns(launch, 2, needs17(8))
  }

  test("with fallback off, executors on Java 11 fail the job with the cause") {
    val launch = Launch.localWith(onExecutors(javaHome(11)))
    assert(
      submit(launch, s"JAVA_HOME=$ThisJava").finish(status = 1).exists(_.contains(needs17(11)))
    )
  }

  test("an executor on Java 11 names the cause when it meets another's column frames") {
    val home = Cluster.newDirectory()
    val java = Files.writeString(
      Files.createDirectory(home.resolve("bin")).resolve("java"),
      s"""#!/bin/sh
         |case "$$*" in *'--executor-id 0 '*) exec '${javaHome(11)}/bin/java' "$$@" ;; esac
         |exec '$ThisJava/bin/java' "$$@"
         |""".stripMargin
    )
    assert(java.toFile.setExecutable(true))
    val launch =
      Launch.localWith(WithFallback, onExecutors(s"$home"), "spark.task.maxFailures" -> "1")
    val output = submit(launch, s"JAVA_HOME=$ThisJava").finish(status = 1)
    assert(output.exists(_.contains(s"${needs17(11)} It cannot read another executor's blocks")))
  }

  test("a history server on Java 11 opens logs, with Millrace's summary or without") {
    val logs = Cluster.newDirectory()
    val ours = Files.readString(Paths.get("../tests/src/test/resources/event-logs/sample-1"))
    val stock = ours.linesIterator.filterNot(_.contains("MillraceSummary")).mkString("", "\n", "\n")
    assert(stock.length < ours.length)
    Files.writeString(logs.resolve("app-sample-1"), ours)
    Files.writeString(logs.resolve("app-stock-1"), stock.replace("app-sample-1", "app-stock-1"))
    val server = new HistoryServer(logs, Seq(Launch.Jar), javaHome(11))
    try
      Seq("app-sample-1", "app-stock-1").foreach(id =>
        assert(server.get(id, "jobs").contains("Spark Jobs"))
      )
    finally server.close()
  }

  test("the command line says on Java 8 what it needs") {
    val command = Seq(s"${javaHome(8)}/bin/java", "-jar", Launch.Jar, "doctor")
    val output = new Program(command, Cluster.newDirectory()).finish(status = 2)
    assert(output.size == 1 && output.head.startsWith("Millrace needs Java 17 or later"))
  }

  Seq("Spark's" -> Seq(Cluster.Stock), "Millrace's" -> Nil).foreach { case (manager, settings) =>
    test(s"under $manager manager, a job gets the JNA that it brings") {
      val launch = Launch.localWith(settings: _*)
      val job =
        Seq("--jars", s"${OldJna.jar("4.5.2")}") ++ JobJar.arguments(JnaJob, launch.directory)
      val output = new Program(launch.command("spark-submit", job: _*), launch.directory).finish()
      assert(output.contains(JnaJob.Answer))
      if (settings.isEmpty) launch.assertAllOver("tcp/lo")
    }
  }
}
