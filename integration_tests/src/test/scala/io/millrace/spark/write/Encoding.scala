package io.millrace.spark.write

import java.io.ByteArrayOutputStream

import org.apache.commons.lang3.reflect.FieldUtils.readField
import org.apache.spark.SparkStreams

/** The writer's compression and encryption, which only its own package may see. */
final class Encoding(spark: SparkStreams, fields: Option[Int] = None) extends AutoCloseable {
  private val stored = new ByteArrayOutputStream
  private val encryptor = WrappedStream.encrypting(spark.encryption(), BlockStream.to(() => stored))
  private val compression = fields.fold[Compression](new CodecCompression(spark.codec)) {
    new ColumnCompression(_, Encoding.MostBlocks, spark.codec)
  }
  private var partition = 0

  def block(plain: Array[Byte], spilled: Array[Byte] = Array.empty): Array[Byte] = {
    stored.reset()
    encryptor.write(spilled)
    val first = plain.length / 3
    compression.begin(partition, encryptor)
    if (plain.nonEmpty) {
      compression.write(plain, 0, first)
      compression.write(plain, first, plain.length - first)
    }
    compression.endBlock()
    encryptor.endBlock()
    stored.toByteArray
  }

  /** The next partition's block as the writer commits it, and the bytes that it counts as saved. */
  def frames(plain: Array[Byte]): (Array[Byte], Long) = {
    partition += 1
    var stored = block(plain)
    if (compression.regrets(partition, stored.length.toLong)) {
      compression.forget(partition)
      stored = block(plain)
    }
    (stored, compression.saved(partition))
  }

  def reusesCompressor: Boolean = readField(compression, "current", true) match {
    case wrapped: WrappedStream => readField(wrapped, "stream", true) != null
    case other => other.isInstanceOf[FrameCompressor]
  }

  override def close(): Unit = {
    compression.release()
    encryptor.release()
  }
}

private object Encoding {
  private val MostBlocks = 1000
}
