package io.millrace.spark.decode

import java.io.{ByteArrayOutputStream, IOException}
import java.nio.ByteBuffer

import io.millrace.spark.codec.MixedDecompressor
import io.millrace.spark.source.{BlockSource, ReadOptions, SliceCursor}
import org.apache.commons.lang3.reflect.FieldUtils.readField
import org.apache.spark.{SparkStreams, TaskContext}

/** One of the reader's decoders, which only its own package may see. */
final class Decoding(spark: SparkStreams, val task: TaskContext = SparkStreams.newTask())
    extends AutoCloseable {
  private var slices: Iterator[SliceCursor => Unit] = Iterator.empty
  private val source = new BlockSource {
    override def next(slice: SliceCursor): Boolean = slices.hasNext && {
      slices.next()(slice); true
    }
    override def close(): Unit = ()
  }
  private val options = ReadOptions.of(spark.conf, spark.codec)
  private val input = new BlockInput(source, options.newChecksum())
  private val decoder = new BlockDecoder(input, spark.encryption(), options, task)

  /** A block's plain bytes, or `None` if it is refused as damaged. */
  def block(stored: Array[Byte], sliceBytes: Int = Int.MaxValue): Option[Array[Byte]] =
    try {
      begin(stored, sliceBytes)
      val plain = new ByteArrayOutputStream
      Iterator.continually(decoder.fill()).takeWhile(_ >= 0).foreach(plain.write(buffer, 0, _))
      Some(plain.toByteArray)
    } catch {
      case _: IOException => None
    } finally decoder.closeBlock()

  /** Leaves the block after its first bytes. */
  def abandon(stored: Array[Byte]): Unit = {
    begin(stored, Int.MaxValue)
    decoder.fill()
    decoder.closeBlock()
  }

  def buffer: Array[Byte] = decoder.buffer()

  def decompressor: String = ofCodec.getClass.getSimpleName

  def holdsZstdContext: Boolean =
    Seq("context", "context").foldLeft(ofCodec)(field) != null

  override def close(): Unit = decoder.release()

  private def ofCodec: AnyRef = field(decoder, "decompressor") match {
    case mixed: MixedDecompressor => field(mixed, "codec")
    case other => other
  }

  private def field(owner: AnyRef, name: String): AnyRef = readField(owner, name, true)

  private def begin(stored: Array[Byte], sliceBytes: Int): Unit = {
    slices = (0 until stored.length by sliceBytes).iterator.map { from => (slice: SliceCursor) =>
      val bytes = ByteBuffer.wrap(stored, from, sliceBytes.min(stored.length - from))
      slice.set(null, stored.length.toLong, from.toLong, bytes)
    }
    input.nextBlock()
    decoder.open()
  }
}
