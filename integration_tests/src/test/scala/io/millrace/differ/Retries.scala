package io.millrace.differ

import scala.reflect.ClassTag

import org.apache.spark.{DifferInternals, ShuffleDependency, TaskContext}
import org.apache.spark.rdd.RDD

/** Makes a stage's first task fail once, so that Spark runs it, or the stages before it, again. */
object Retries {
  def failTask[T: ClassTag](rdd: RDD[T], afterRecords: Int): RDD[T] =
    interrupt(rdd, afterRecords)(() => failFirstAttempt())

  def failFirstAttempt(): Unit =
    if (TaskContext.get().partitionId() == 0 && TaskContext.get().attemptNumber() == 0)
      throw new IllegalStateException("The program fails this attempt.")

  /** Whether Spark can retry an indeterminate stage is a race, so such a stage is left alone. */
  def failFetch[T: ClassTag](rdd: RDD[T], afterRecords: Int): RDD[T] =
    shufflesRead(rdd).headOption.filterNot(_ => DifferInternals.isIndeterminate(rdd)).fold(rdd) {
      shuffleId =>
        interrupt(rdd, afterRecords) { () =>
          val task = TaskContext.get()
          if (task.partitionId() == 0 && task.stageAttemptNumber() == 0)
            DifferInternals.failFetch(shuffleId)
        }
    }

  private def shufflesRead(rdd: RDD[_]): Seq[Int] = rdd.dependencies.flatMap {
    case shuffle: ShuffleDependency[_, _, _] => Seq(shuffle.shuffleId)
    case narrow => shufflesRead(narrow.rdd)
  }

  /** Calls `fail` after that many records, or after the last. */
  private def interrupt[T: ClassTag](rdd: RDD[T], afterRecords: Int)(fail: () => Unit): RDD[T] =
    rdd.mapPartitions { records =>
      new Iterator[T] {
        private var count = 0

        override def hasNext: Boolean = {
          if (count == afterRecords || !records.hasNext) fail()
          records.hasNext
        }

        override def next(): T = {
          count += 1
          records.next()
        }
      }
    }
}
