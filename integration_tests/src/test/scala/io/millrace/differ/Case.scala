package io.millrace.differ

/**
 * A program with its settings.
 *
 * @param live
 *   what is changed in the running application's `SparkConf`, for this program alone
 * @param ordered
 *   whether the order of records counts
 */
final case class Case(
    settings: Settings,
    program: Program,
    live: Conf = Map.empty,
    ordered: Boolean = true
) {

  /** The nearest case whose records are the same in whatever order each shuffle is read. */
  def orderFree: Case = copy(program = program.orderFree, ordered = false)

  def describe: Seq[String] =
    Seq(s"master: ${settings.master}") ++ Case.lines("setting", settings.conf) ++
      Case.lines("live setting", live) ++ program.describe ++
      (if (ordered) Nil else Seq("order: not compared"))
}

object Case {
  def lines(label: String, conf: Conf): Seq[String] =
    conf.toSeq.sorted.map { case (key, value) => s"$label: $key=$value" }
}

trait Program extends Serializable {
  def orderFree: Program

  /** Whether it has a table or a sorter, whose order depends on when it spills. */
  def combinesOrSorts: Boolean

  def hasBadPartitioner: Boolean
  def stopsEarly: Boolean

  /** Whether the sizes of compressed blocks decide which task reads them. */
  def tasksFollowSizes: Boolean = false

  def describe: Seq[String]
}

/** What an application starts with. */
final case class Settings(conf: Conf, master: String = Settings.OneThread) {
  import Settings._

  def tightMemory: Boolean = conf.contains(MemoryFraction)
  def recordsPerSpill: Option[Int] = conf.get(ForceSpill).map(_.toInt)

  /** Whether a block holds the serializer's bytes as they are. */
  def plainBlocks: Boolean = conf.get(Compress).contains("false") && !conf.contains(Encrypt)
}

object Settings {
  // A task gets two attempts.
  val OneThread = "local[1,2]"
  val ThreeThreads = "local[3,2]"
  val ManyThreads = "local[32,2]"
  val Executors = "local-cluster[2,1,1024]"

  val Carrier = "spark.shuffle.ucx.carrier"
  val Codec = "spark.io.compression.codec"
  val Compress = "spark.shuffle.compress"
  val Encrypt = "spark.io.encryption.enabled"
  val ForceSpill = "spark.shuffle.spill.numElementsForceSpillThreshold"
  val MemoryFraction = "spark.memory.fraction"
}
