package io.millrace.it.support

import java.nio.file.{Files, Path, Paths}
import java.util.zip.ZipFile

/** Versions of JNA that jobs and Hadoop installs bring. The build copies their jars. */
object OldJna {
  def jar(version: String): Path = Paths.get(s"target/old-jna/jna-$version.jar").toRealPath()

  def unpackNativePart(version: String, directory: Path): Unit = {
    Files.createDirectories(directory)
    val zip = new ZipFile(jar(version).toFile)
    try {
      val library = zip.getEntry("com/sun/jna/linux-x86-64/libjnidispatch.so")
      Files.copy(zip.getInputStream(library), directory.resolve("libjnidispatch.so"))
    } finally zip.close()
  }
}
