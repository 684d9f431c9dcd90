package io.millrace.spark.write

import java.io.ByteArrayOutputStream

import org.apache.commons.lang3.reflect.FieldUtils.readField
import org.apache.spark.SparkStreams

/** One of the writer's encoders, which only its own package may see. */
final class Encoding(spark: SparkStreams) extends AutoCloseable {
  private val stored = new ByteArrayOutputStream
  private val encoder = new BlockEncoder(Compressors.of(spark.codec, _), spark.encryption(), stored)

  def block(plain: Array[Byte], spilled: Array[Byte] = Array.empty): Array[Byte] = {
    stored.reset()
    encoder.compressed().write(spilled)
    val first = plain.length / 3
    encoder.plain().write(plain, 0, first)
    encoder.plain().write(plain, first, plain.length - first)
    encoder.endBlock()
    stored.toByteArray
  }

  def reusesCompressor: Boolean = readField(encoder, "compressor", true) match {
    case wrapped: WrappedStream => readField(wrapped, "stream", true) != null
    case other => other.isInstanceOf[FrameCompressor]
  }

  override def close(): Unit = encoder.close()
}
