package io.millrace.differ

import java.io.{EOFException, InputStream, OutputStream}
import java.nio.ByteBuffer

import scala.reflect.ClassTag

import org.apache.spark.SparkConf
import org.apache.spark.serializer._

/**
 * A user's serializer: Java's, with a mark after the last object and a trailer that nobody reads.
 */
final class TrailerSerializer(conf: SparkConf) extends Serializer with Serializable {
  private val inner = new JavaSerializer(conf)

  override def newInstance(): SerializerInstance =
    new TrailerSerializer.Instance(inner.newInstance())
}

/** The same around Kryo, whose records Spark may serialize in one stream and then sort. */
final class RelocatableTrailerSerializer(conf: SparkConf) extends Serializer with Serializable {
  private val inner = new KryoSerializer(conf)

  override def supportsRelocationOfSerializedObjects: Boolean = true

  override def newInstance(): SerializerInstance =
    new TrailerSerializer.Instance(inner.newInstance())
}

private object TrailerSerializer {
  private case object End

  final class Instance(inner: SerializerInstance) extends SerializerInstance {
    override def serialize[T: ClassTag](value: T): ByteBuffer = inner.serialize(value)
    override def deserialize[T: ClassTag](bytes: ByteBuffer): T = inner.deserialize[T](bytes)
    override def deserialize[T: ClassTag](bytes: ByteBuffer, loader: ClassLoader): T =
      inner.deserialize[T](bytes, loader)

    override def serializeStream(out: OutputStream): SerializationStream = new SerializationStream {
      private val objects = inner.serializeStream(out)
      private var closed = false

      override def writeObject[T: ClassTag](value: T): SerializationStream = {
        objects.writeObject(value)
        this
      }

      override def flush(): Unit = objects.flush()

      override def close(): Unit = if (!closed) {
        closed = true
        objects.writeObject(End).flush()
        out.write(new Array[Byte](16))
        objects.close()
      }
    }

    override def deserializeStream(in: InputStream): DeserializationStream =
      new DeserializationStream {
        private val objects = inner.deserializeStream(in)

        override def readObject[T: ClassTag](): T = {
          val value = objects.readObject[T]()
          if (End == value) throw new EOFException
          value
        }

        override def close(): Unit = objects.close()
      }
  }
}
