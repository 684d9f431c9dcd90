package io.millrace.it

import java.nio.file.Files
import java.util.spi.ToolProvider

import io.millrace.it.support._

/** What goes wrong at an executor's start, and Millrace has no words of its own for. */
class StartSuite extends SparkSuite {
  test("any Error reaches the driver with its cause, and the executors use the Netty carrier") {
    val directory = Cluster.newDirectory()
    val source = Files.writeString(
      directory.resolve("NativeLibs.java"),
      """package org.openucx.jucx;
        |public class NativeLibs {
        |  public static void load() { throw new InternalError("a broken JUCX"); }
        |}""".stripMargin
    )
    val javac = ToolProvider.findFirst("javac").get
    assert(javac.run(System.out, System.err, "-proc:none", "-d", s"$directory", s"$source") == 0)
    val broken = Cluster.ExecutorOptions -> s"-Xbootclasspath/a:$directory"

    val cluster = fresh(Cluster.of(2, 1, broken, Cluster.WithFallback))
    val shuffle = new Shuffle(cluster, Seq("0"), partitions = 3)
    val run = cluster.observe(shuffle.readOn("1"))

    assertRight(run.result, shuffle)
    assertAllOverTheNettyCarrier(run)
    val said = warnings(cluster.driverLog)
    assert(said.size == 1 && said.head.endsWith("java.lang.InternalError: a broken JUCX"))
  }
}
