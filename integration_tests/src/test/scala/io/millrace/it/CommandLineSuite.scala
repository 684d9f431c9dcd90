package io.millrace.it

import io.millrace.it.support.{Cluster, Launch, Program}
import org.scalatest.funsuite.AnyFunSuite

/** The commands that need Spark's jars for the Netty carrier, and find them in SPARK_HOME. */
class CommandLineSuite extends AnyFunSuite {
  private def run(words: String): String = {
    val java = Seq(s"${sys.props("java.home")}/bin/java", "-XX:TieredStopAtLevel=1", "-jar")
    new Program((java :+ Launch.Jar) ++ words.split(' '), Cluster.newDirectory())
      .finish()
      .mkString("\n")
  }

  test("doctor tries the Netty carrier with a real transfer") {
    assert(run("doctor").contains("8454144 bytes from a child process, over netty-carrier."))
  }

  test("bench measures it") {
    val quick = "--scenarios warm --sizes 1k --warm-up 100ms --duration 100ms --repetitions 1"
    assert(run(s"bench --conf carrier=netty $quick").matches("(?s).*warm .*netty-carrier.*"))
  }
}
