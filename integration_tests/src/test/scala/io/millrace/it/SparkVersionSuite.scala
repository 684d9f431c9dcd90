package io.millrace.it

import java.nio.file.Files

import io.millrace.it.support._
import io.millrace.spark.UcxShuffleManager
import org.apache.spark.SparkConf
import org.scalatest.funsuite.AnyFunSuite

/** Spark reads its version from a resource, so a child process can be told that it is another. */
class SparkVersionSuite extends AnyFunSuite {
  private def startOn(version: String): Program = {
    val directory = Cluster.newDirectory()
    Files.writeString(directory.resolve("spark-version-info.properties"), s"version=$version")
    val java = Seq("java", "-cp", s"$directory:${sys.props("java.class.path")}")
    val options = Cluster.jvmOptionsFor(directory, "driver").split(" ")
    new Program(java ++ options :+ getClass.getName, directory)
  }

  Seq("3.4.4", "4.10.0").foreach { version =>
    test(s"with fallback off, Spark $version is refused by name") {
      val message = s"runs on Spark 3.5 to 4.3, not on Spark $version."
      assert(startOn(version).finish(status = 1).exists(_.contains(message)))
    }
  }

  test("a vendor's build of a supported version is accepted") {
    assert(startOn("3.5.1-vendor-0").finish().contains("started"))
  }
}

object SparkVersionSuite {
  def main(arguments: Array[String]): Unit = {
    new UcxShuffleManager(new SparkConf().set("spark.shuffle.ucx.fallback.enabled", "off"), true)
    println("started")
  }
}
