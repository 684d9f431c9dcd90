package io.millrace.it

import java.net.URLClassLoader
import java.nio.file.Paths
import java.util.zip.ZipFile

import scala.collection.JavaConverters._

import io.millrace.it.support.{Launch, Linker, OldJna}
import org.scalatest.funsuite.AnyFunSuite

/** JNA cannot be renamed, so an older one may stand in for ours. `SubmitSuite` runs jobs so. */
class OldJnaSuite extends AnyFunSuite {
  private val users: Seq[String] = {
    val zip = new ZipFile(Launch.Jar)
    try zip.entries.asScala.map(_.getName).toList
    finally zip.close()
  }.filter(_.matches("io/millrace/fabric/ucx/.*\\.class")).map(_.stripSuffix(".class"))

  OldJna.Versions.foreach { version =>
    test(s"JNA $version has all that the jar calls") {
      val jars = Array(OldJna.jar(version), Paths.get(Launch.Jar)).map(_.toUri.toURL)
      val loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader)
      val linker = new Linker(loader)
      val faults =
        try users.flatMap(linker.faultsOf).filter(_.contains("com/sun/jna/"))
        finally loader.close()
      assert(users.nonEmpty)
      if (faults.nonEmpty) fail(faults.mkString("\n"))
    }
  }
}
