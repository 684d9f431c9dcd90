package io.millrace.differ

import java.io.OutputStream
import javax.crypto.CipherOutputStream

import io.millrace.spark.codec.Encryption
import org.apache.spark.SparkEnv

/** Apart from `Application`, which must load on stock Spark, without Millrace's classes. */
object CipherCheck {
  def isOwn: Boolean = {
    val stream = Encryption.of(SparkEnv.get).encrypt(OutputStream.nullOutputStream)
    stream.close()
    stream.isInstanceOf[CipherOutputStream]
  }
}
