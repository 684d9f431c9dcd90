package org.apache.spark

import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.util.KnownSizeEstimation

/** A value that counts how often its size is estimated. */
final class SizedValue extends KnownSizeEstimation with Serializable {
  override def estimatedSize: Long = {
    SizedValue.estimates.incrementAndGet()
    64
  }
}

object SizedValue {
  val estimates = new AtomicLong
}
