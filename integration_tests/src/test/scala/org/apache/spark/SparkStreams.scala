package org.apache.spark

import java.io.{ByteArrayInputStream, ByteArrayOutputStream, InputStream, OutputStream}

import _root_.io.millrace.spark.codec.{Encryption, ShuffleCodec}
import org.apache.spark.security.CryptoStreamUtils
import org.apache.spark.serializer.{JavaSerializer, SerializerManager}
import org.apache.spark.storage.ShuffleBlockId

/** Spark's own streams for shuffle blocks, without a cluster. */
final class SparkStreams(codecName: String, encrypted: Boolean, settings: (String, String)*) {
  val conf: SparkConf = new SparkConf(false)
  if (codecName == "none") conf.set("spark.shuffle.compress", "false")
  else conf.set("spark.io.compression.codec", codecName)
  settings.foreach { case (name, value) => conf.set(name, value) }

  /** How many cipher streams Millrace has asked Spark for. */
  var cipherStreams = 0

  private val block = ShuffleBlockId(0, 0, 0)
  private val key = if (encrypted) Some(CryptoStreamUtils.createKey(conf)) else None
  private val manager = new SerializerManager(new JavaSerializer(conf), conf, key)
  private val counting = new SerializerManager(new JavaSerializer(conf), conf, key) {
    override def wrapForEncryption(in: InputStream) = counted(super.wrapForEncryption(in))
    override def wrapForEncryption(out: OutputStream) = counted(super.wrapForEncryption(out))
  }

  val codec: ShuffleCodec = ShuffleCodec.of(manager, conf)

  def encryption(): Encryption = new Encryption(counting, conf, key)

  /** One block, joined from a compressed stream for each part, as spills are. */
  def write(parts: Array[Byte]*): Array[Byte] = {
    val stored = new ByteArrayOutputStream
    val out = manager.wrapForEncryption(stored)
    parts.foreach(part => out.write(compress(part)))
    out.close()
    stored.toByteArray
  }

  def compress(plain: Array[Byte]): Array[Byte] = {
    val packed = new ByteArrayOutputStream
    val out = manager.wrapForCompression(block, packed)
    out.write(plain)
    out.close()
    packed.toByteArray
  }

  def read(stored: Array[Byte]): Array[Byte] = {
    val in = manager.wrapStream(block, new ByteArrayInputStream(stored))
    try in.readAllBytes()
    finally in.close()
  }

  private def counted[T](stream: T): T = {
    if (encrypted) cipherStreams += 1
    stream
  }
}

object SparkStreams {
  def newTask(): TaskContext = TaskContext.empty()

  def complete(task: TaskContext): Unit = task.markTaskCompleted(None)
}
