package io.millrace.it.support

import java.net.{Proxy, URL}
import java.nio.file.{Files, Path, Paths}

import scala.collection.JavaConverters._
import scala.util.Try

import org.apache.spark.SparkContext

/** A user's job, for spark-submit. It also looks at its UI, and at its executors' libraries. */
object SampleJob {
  val Answer = "answer: 1000 keys, sum 4999950000"
  val HasTab = "the UI has the tab"
  val JnaFrom = "JNA from: "

  def main(arguments: Array[String]): Unit = {
    val sc = new SparkContext()
    try {
      val groups = sc.parallelize(0 until 100000, 4).map(n => (n % 1000, n.toLong)).groupByKey(4)
      val sums = groups.values.map(_.sum).collect()
      println(s"answer: ${sums.length} keys, sum ${sums.sum}")
      val tab = new URL(s"${sc.uiWebUrl.get}/millrace/").openConnection(Proxy.NO_PROXY)
      if (new String(tab.getInputStream.readAllBytes).contains("Latency p50")) println(HasTab)
      val loaded = sc.parallelize(1 to 2, 2).flatMap(_ => ucxFiles).collect()
      loaded.distinct.foreach(file => println(s"loaded: $file"))
      sc.parallelize(1 to 2, 2)
        .flatMap(_ => jnaJar)
        .collect()
        .foreach(jar => println(JnaFrom + jar))
    } finally sc.stop()
  }

  private def jnaJar: Option[String] = Try {
    val jna = Class.forName("com.sun.jna.Native", false, Thread.currentThread.getContextClassLoader)
    jna.getProtectionDomain.getCodeSource.getLocation.getPath
  }.toOption

  private def ucxFiles: Seq[String] = {
    val mappings = Files.readAllLines(Paths.get("/proc/self/maps")).asScala.toList
    mappings.filter(_.contains("/libuc")).map(_.dropWhile(_ != '/'))
  }

  /** The arguments that make spark-submit run this, from a jar in that directory. */
  def arguments(directory: Path): Seq[String] = JobJar.arguments(this, directory)
}
