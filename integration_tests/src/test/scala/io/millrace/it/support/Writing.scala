package io.millrace.it.support

import org.apache.spark.{HashPartitioner, ShuffleDependency}
import org.apache.spark.rdd.RDD
import org.apache.spark.serializer.Serializer

/** What the suites of the writer share. */
object Writing {
  val RecordsPerSpill = "spark.shuffle.spill.numElementsForceSpillThreshold"
  val BytesPerSpill = "spark.shuffle.spill.maxSizeInBytesForSpillThreshold"
  val MostStreams = "spark.shuffle.sort.bypassMergeThreshold"
  val UnaskedMemory = "spark.shuffle.spill.initialMemoryThreshold"

  def shuffle[V](
      rows: RDD[(Integer, V)],
      partitions: Int,
      serializer: Serializer
  ): ShuffleDependency[Integer, Any, Any] =
    new ShuffleDependency[Integer, Any, Any](
      rows.asInstanceOf[RDD[(Integer, Any)]],
      new HashPartitioner(partitions),
      serializer
    )

  /**
   * The same rows. They fail unless it is Millrace's writer that reads them, or unless it isn't.
   */
  def expectingWriter[T](ours: Boolean)(rows: Iterator[T]): Iterator[T] = rows ++ {
    val callers = new Throwable().getStackTrace.map(_.getClassName)
    assert(callers.contains("io.millrace.spark.write.Writer") == ours, "the wrong writer ran")
    Iterator.empty
  }
}
