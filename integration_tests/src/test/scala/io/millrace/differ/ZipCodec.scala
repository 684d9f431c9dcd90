package io.millrace.differ

import java.io.{InputStream, OutputStream}
import java.util.zip.{ZipEntry, ZipInputStream, ZipOutputStream}

import org.apache.spark.SparkConf
import org.apache.spark.io.CompressionCodec

/**
 * A user's codec. Its streams cannot be joined, and its reader leaves the zip's directory unread.
 */
final class ZipCodec(val conf: SparkConf) extends CompressionCodec {
  override def compressedOutputStream(out: OutputStream): OutputStream = {
    val zip = new ZipOutputStream(out)
    zip.putNextEntry(new ZipEntry("block"))
    zip
  }

  override def compressedInputStream(in: InputStream): InputStream = {
    val zip = new ZipInputStream(in)
    zip.getNextEntry
    zip
  }
}
