package io.millrace.it

import java.net.URLClassLoader
import java.nio.file.Paths
import java.util.zip.ZipFile

import scala.collection.JavaConverters._

import io.millrace.it.support.{Cluster, Linker}
import io.millrace.spark.UcxShuffleManager
import org.scalatest.funsuite.AnyFunSuite

/** All of the jar fits the Spark in `SPARK_HOME`, also the code that no other test reaches. */
class LinkageSuite extends AnyFunSuite {
  private val jar = Cluster.sourceOf(classOf[UcxShuffleManager]).toFile
  private val spark = Paths.get(sys.env("SPARK_HOME"), "jars").toFile.listFiles.toSeq

  private val ours: Seq[String] = {
    val zip = new ZipFile(jar)
    try zip.entries.asScala.map(_.getName).toList
    finally zip.close()
  }.filter(name => name.startsWith("io/millrace/spark/") && name.endsWith(".class"))

  private def faultsWith(jars: Seq[java.io.File]): Seq[String] = {
    val urls = (jars :+ jar).map(_.toURI.toURL).toArray
    val loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader)
    val linker = new Linker(loader)
    try ours.flatMap(name => linker.faultsOf(name.stripSuffix(".class")))
    finally loader.close()
  }

  test("every class and member that the jar names is there, and every abstract method is given") {
    val faults = faultsWith(spark)
    if (faults.nonEmpty) fail(faults.mkString("\n"))
  }

  test("the check notices a member that is gone") {
    val faults = faultsWith(spark.filterNot(_.getName.startsWith("spark-unsafe")))
    assert(faults.exists(_.contains("Platform.throwException")))
  }
}
