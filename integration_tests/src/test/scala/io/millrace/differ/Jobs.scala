package io.millrace.differ

import scala.reflect.ClassTag

import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD

/**
 * The start and the end of a job. They pass no closure to Spark, whose check of closures takes a
 * sixth of a small program's time.
 */
object Jobs {
  def source[T: ClassTag](sc: SparkContext, maps: Int)(rows: Int => Iterator[T]): RDD[T] =
    new RDD[T](sc, Nil) {
      override def getPartitions: Array[Partition] = Array.tabulate[Partition](maps)(Numbered)
      override def compute(map: Partition, task: TaskContext): Iterator[T] = rows(map.index)
    }

  def collect[T](rows: RDD[T]): Records =
    rows.context.runJob(rows, new Digest[T]).foldLeft(Records.Empty)(_ ++ _)

  /** An answer that is the same however the rows are ordered and partitioned. */
  def sumOfHashes[T](rows: RDD[T])(hash: T => Int): Records = {
    val parts = rows.context.runJob(rows, new Sum[T](hash))
    Records(parts.map(_._1).sum, parts.map(_._2).sum, 0, Vector.empty)
  }

  private final class Sum[T](hash: T => Int)
      extends ((TaskContext, Iterator[T]) => (Long, Long))
      with Serializable {
    override def apply(task: TaskContext, rows: Iterator[T]): (Long, Long) =
      rows.foldLeft((0L, 0L))((sum, row) => (sum._1 + 1, sum._2 + hash(row)))
  }

  private final case class Numbered(index: Int) extends Partition

  private final class Digest[T] extends ((TaskContext, Iterator[T]) => Records) with Serializable {
    override def apply(task: TaskContext, rows: Iterator[T]): Records =
      Records.of(task.partitionId(), rows.toVector)
  }
}
