package io.millrace.it

import java.nio.file.Paths

import io.millrace.it.support._
import io.millrace.it.support.Cluster.{ucx, ExecutorOptions, WithFallback}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** On Spark 4 the jar comes by `--jars` alone, so its class loader is not Spark's own. */
@DoNotDiscover
class SubmitSuite extends AnyFunSuite {

  /** The options replace any of the same name. */
  private def submit(launch: Launch, options: String*): Program = new Program(
    launch.command("spark-submit", options ++ SampleJob.arguments(launch.directory): _*),
    launch.directory
  )

  private def warnings(launch: Launch, process: String): Seq[String] =
    Cluster.logLines(launch.directory.resolve(s"$process.log")).filter(_.contains("WARN io.mill"))

  test("with the manual's options, spark-submit shuffles over UCX and its UI has the tab") {
    val launch = Launch.local()
    val output = submit(launch).finish()
    assert(output.contains(SampleJob.Answer) && output.contains(SampleJob.HasTab))
    launch.assertAllOver("tcp/lo")
  }

  test("UCX works with an old JNA in front of the jar, and the job keeps that one") {
    val jna = OldJna.jar("4.2.2")
    val launch = Launch.localWith(Launch.executorClassPath(jna))
    val output = submit(launch).finish()
    assert(output.contains(SampleJob.Answer) && output.contains(s"${SampleJob.JnaFrom}$jna"))
    launch.assertAllOver("tcp/lo")
  }

  test("an Error at an executor's start is published with its cause, and no reader waits") {
    // JNA throws a plain Error at another version's native part. A wait would outlast the test.
    val launch = Launch.localWith(WithFallback, ucx("timeout", "1h"))
    val options = Cluster.jvmOptionsFor(launch.directory, Cluster.ExecutorName) +
      s" -Djna.boot.library.path=${launch.directory}/native-{{EXECUTOR_ID}}"
    OldJna.unpackNativePart("4.2.2", launch.directory.resolve("native-0"))
    assert(
      submit(launch, "--conf", s"$ExecutorOptions=$options").finish().contains(SampleJob.Answer)
    )
    Seq("driver", "executor-0").map(warnings(launch, _)).foreach { said =>
      assert(said.size == 1 && said.head.contains("Executor 0 cannot use UCX"))
      assert(
        said.head.contains("incompatible JNA native library") && !said.head.contains("libucx0")
      )
    }
    assert(warnings(launch, "executor-1").isEmpty)
  }

  test("with the user's class path first, UCX works and its lines are in Spark's own logs") {
    // Without a file of settings for Log4j, which each class loader would find for itself.
    val quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    val launch = Launch.localWith(
      "spark.driver.userClassPathFirst" -> "true",
      "spark.executor.userClassPathFirst" -> "true",
      ExecutorOptions -> quick,
      ucx("timeout", "12000"),
      "spark.millrace.memory" -> "8m"
    )
    val output = submit(launch, "--jars", Launch.Jar, "--driver-java-options", quick).finish()
    assert(output.contains(SampleJob.Answer) && output.contains(SampleJob.HasTab))
    Seq(
      "iB over UCX, 0.0 B over the Netty carrier, 0.0 B by Spark's fetcher",
      "spark.shuffle.ucx.timeout=12000 has no unit, and means 12000 milliseconds",
      "spark.millrace.memory is not a setting"
    ).foreach(text => assert(output.count(_.contains(text)) == 1, text))
    val application = output.flatMap("app-\\d+-\\d+".r.findFirstIn).head
    Seq("0", "1").foreach { id =>
      val log =
        Cluster.logLines(Paths.get(sys.env("SPARK_HOME"), "work", application, id, "stderr"))
      assert(log.count(_.contains(s"Executor $id serves shuffle blocks over UCX")) == 1)
    }
  }

  test("two spellings of a key that disagree stop the application") {
    val launch = Launch.localWith(ucx("trustedNetwork", true), ucx("trustednetwork", false))
    assert(submit(launch).finish(status = 1).exists(_.contains("are one setting, and disagree")))
  }
}
