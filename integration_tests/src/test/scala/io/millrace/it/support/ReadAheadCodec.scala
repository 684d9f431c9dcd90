package io.millrace.it.support

import java.io.{InputStream, OutputStream}

import org.apache.spark.SparkConf
import org.apache.spark.io.{CompressionCodec, LZ4CompressionCodec, ReadAheadInputStream}

/** A user's codec that reads its input on a thread of its own. */
final class ReadAheadCodec(conf: SparkConf) extends CompressionCodec {
  private val lz4 = new LZ4CompressionCodec(conf)

  override def compressedOutputStream(out: OutputStream): OutputStream =
    lz4.compressedOutputStream(out)

  override def compressedInputStream(in: InputStream): InputStream =
    lz4.compressedInputStream(new ReadAheadInputStream(in, 64 * 1024))
}
