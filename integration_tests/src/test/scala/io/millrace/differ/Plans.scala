package io.millrace.differ

import org.apache.spark.network.util.JavaUtils.byteStringAsBytes
import org.apache.spark.sql.execution.{PartialReducerPartitionSpec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, AdaptiveSparkPlanHelper}
import org.apache.spark.sql.execution.joins.BaseJoinExec

/** What adaptive execution decides by the sizes of partitions. */
object Plans extends AdaptiveSparkPlanHelper {
  val SkewThreshold = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes"
  private val SkewFactor = 5

  /** The kinds of join, and the partitions that are split. */
  def decisions(plan: SparkPlan): Seq[String] = flatMap(plan) {
    case join: BaseJoinExec => Seq(join.nodeName)
    case read: AQEShuffleReadExec =>
      read.partitionSpecs.collect { case part: PartialReducerPartitionSpec =>
        s"splits ${part.reducerIndex}"
      }.distinct
    case _ => Nil
  }.toList

  /** Whether sizes that are off by that share could make another partition count as skewed. */
  def isNearThreshold(conf: Conf, sizes: Seq[Long], share: Double): Boolean = sizes.nonEmpty && {
    val sorted = sizes.sorted
    val median = (sorted((sizes.size - 1) / 2) + sorted(sizes.size / 2)) / 2
    def limit(error: Double) =
      (SkewFactor * median * error).max(byteStringAsBytes(conf(SkewThreshold)).toDouble)
    sizes.exists { size =>
      size * (1 + share) > limit(1 - share) && size * (1 - share) <= limit(1 + share)
    }
  }
}
