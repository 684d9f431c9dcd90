package io.millrace.it

import java.net.{InetAddress, Socket}
import java.nio.file.Files
import java.util.spi.ToolProvider

import io.millrace.it.support._
import io.millrace.membership.Listing
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.scheduler.SparkListener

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
    val nested = directory.resolve("META-INF/ucx")
    assert(javac.run(System.out, System.err, "-proc:none", "-d", s"$nested", s"$source") == 0)
    val broken = "spark.executor.extraClassPath" -> s"$directory:${Cluster.ClassPath}"

    val cluster = fresh(Cluster.of(2, 1, broken, Cluster.WithFallback))
    val shuffle = new Shuffle(cluster, Seq("0"), partitions = 3)
    val run = cluster.observe(shuffle.readOn("1"))

    assertRight(run.result, shuffle)
    assertAllOverTheNettyCarrier(run)
    val said = warnings(cluster.driverLog)
    assert(said.size == 1 && said.head.endsWith("java.lang.InternalError: a broken JUCX"))
  }

  test("an executor that dies while the context starts is not listed") {
    fresh(Cluster.of(1, 1, "spark.extraListeners" -> classOf[StartSuite.Killer].getName))
    Patience.until("it is listed as departed")(
      StartSuite.listing("0").contains(new Listing.Departed)
    )
  }

  test("an executor whose UCX stops listening says so, and is read over the Netty carrier") {
    val cluster = fresh(Cluster.of(2, 1, Cluster.WithFallback))
    val shuffle = new Shuffle(cluster, Seq("0"), partitions = 3)
    val server = cluster.process("0")
    server.whileOutOfFiles {
      server.ports.foreach(port => new Socket(InetAddress.getLoopbackAddress, port).close())
      Patience.until("the driver has heard") {
        StartSuite.listing("0").exists {
          case ready: Listing.Ready => ready.descriptor.address.isEmpty
          case _ => false
        }
      }
    }

    val run = cluster.observe(shuffle.readOn("1"))
    assertRight(run.result, shuffle)
    assertAllOverTheNettyCarrier(run)
    assert(warnings(cluster.driverLog).exists(_.contains("ulimit -n")))
  }
}

object StartSuite {
  private def listing(executor: String): Option[Listing] =
    Option(SparkInternals.driverClient.orElse(null))
      .map(_.lookup(executor).get())

  /** The context waits for this constructor, while its executors already run. */
  class Killer extends SparkListener {
    private def awaitReady(executor: String): Unit = Patience.until(s"$executor is ready") {
      listing(executor).exists(_.isInstanceOf[Listing.Ready])
    }

    awaitReady("0")
    ProcessHandle.current.children.forEach(child => new Process(child.pid).kill())
    awaitReady("1")
  }
}
