package io.millrace.it.support

import scala.reflect.ClassTag

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD

/** The same rows, computed on the given executors in turn, for as long as those live. */
final class Pinned[T: ClassTag] private (rows: RDD[T], executors: Seq[String])
    extends RDD[T](rows) {
  override def getPartitions: Array[Partition] = firstParent[T].partitions

  override def compute(split: Partition, task: TaskContext): Iterator[T] =
    firstParent[T].iterator(split, task)

  override def getPreferredLocations(split: Partition): Seq[String] =
    Seq(s"executor_127.0.0.1_${executors(split.index % executors.size)}")
}

object Pinned {
  def apply[T: ClassTag](rows: RDD[T], executors: String*): RDD[T] =
    new Pinned(rows, executors.toVector)
}
