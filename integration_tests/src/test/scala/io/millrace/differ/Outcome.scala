package io.millrace.differ

import scala.util.hashing.MurmurHash3

/** How a case ended on one side. */
sealed trait Outcome extends Product with Serializable

object Outcome {
  final case class Finished(
      records: Records,
      tasks: Seq[TaskCounts],
      shuffles: Seq[Written] = Nil,
      plan: Seq[String] = Nil,
      heldFrames: Boolean = false,
      ownCipher: Boolean = false
  ) extends Outcome {
    def spilled: Boolean = tasks.exists(_.spilled)
    def sortedRuns: Boolean = tasks.exists(_.sortedRuns)
    def total(count: TaskCounts => Long): Long = tasks.map(count).sum
  }

  final case class Failed(cause: String, outOfMemory: Boolean = false) extends Outcome

  /** The worker ran out of time, died, or could not start its application. */
  final case class Lost(cause: String) extends Outcome
}

/** One shuffle's output, with the size that Spark was told of each partition. */
final case class Written(
    recordsByMap: Seq[Long],
    bytes: Long,
    sizes: Seq[Long],
    spilled: Boolean = false
)

/** The metrics of a task that succeeded. */
final case class TaskCounts(
    recordsWritten: Long = 0,
    bytesWritten: Long = 0,
    recordsRead: Long = 0,
    bytesRead: Long = 0,
    remoteBytesRead: Long = 0,
    blocksFetched: Long = 0,
    spilled: Boolean = false,
    sortedRuns: Boolean = false
)

/**
 * A program's answer in little space.
 *
 * @param bag
 *   a hash of which records each partition has
 * @param sequence
 *   a hash of that and of their order
 * @param first
 *   the first few, to show
 */
final case class Records(count: Long, bag: Long, sequence: Long, first: Vector[String]) {
  def ++(next: Records): Records = Records(
    count + next.count,
    bag + next.bag,
    sequence * 1000003 + next.sequence,
    (first ++ next.first).take(Records.Shown)
  )
}

object Records {
  private val Shown = 100
  val Empty: Records = Records(0, 0, 0, Vector.empty)

  def of(partition: Int, records: Seq[Any]): Records = {
    def hash(text: String) = MurmurHash3.stringHash(text, partition).toLong
    Records(
      records.size.toLong,
      records.iterator.map(record => hash(Rendering.orderFree(record))).sum,
      records.foldLeft(0L)((sum, record) => sum * 31 + hash(Rendering.exact(record))),
      records
        .take(Shown)
        .map(record => s"$partition: ${Rendering.exact(record).take(200)}")
        .toVector
    )
  }
}
