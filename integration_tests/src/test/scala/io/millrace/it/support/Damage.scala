package io.millrace.it.support

import java.io.RandomAccessFile
import java.nio.file.{Files, Path}

/** What a bad disk does to a file, in place. */
object Damage {

  /**
   * Doing it twice undoes it. The file keeps its time, or a reader might take it for a new version.
   */
  def flip(file: Path, position: Long, bits: Int): Unit = {
    val written = Files.getLastModifiedTime(file)
    edit(file) { bytes =>
      bytes.seek(position)
      val before = bytes.read()
      bytes.seek(position)
      bytes.write(before ^ bits)
    }
    Files.setLastModifiedTime(file, written)
  }

  def cut(file: Path, length: Long): Unit = edit(file)(_.setLength(length))

  private def edit(file: Path)(change: RandomAccessFile => Unit): Unit = {
    val bytes = new RandomAccessFile(file.toFile, "rw")
    try change(bytes)
    finally bytes.close()
  }
}
