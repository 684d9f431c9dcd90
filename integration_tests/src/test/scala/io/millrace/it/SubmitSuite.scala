package io.millrace.it

import io.millrace.it.support._
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** On Spark 4 the jar comes by `--jars` alone, so its class loader is not Spark's own. */
@DoNotDiscover
class SubmitSuite extends AnyFunSuite {
  test("with the manual's options, spark-submit shuffles over UCX and its UI has the tab") {
    val launch = Launch.local()
    val command = launch.command("spark-submit", SampleJob.arguments(launch.directory): _*)
    val output = new Program(command, launch.directory).finish()
    assert(output.contains(SampleJob.Answer) && output.contains(SampleJob.HasTab))
    launch.assertAllOver("tcp/lo")
  }
}
