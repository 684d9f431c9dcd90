package io.millrace.it.support

import io.millrace.spark.sort.SortedRunsExec
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper

/** Looks at the sorted runs of a query. */
object Sorting extends AdaptiveSparkPlanHelper {
  val Enabled = "spark.shuffle.ucx.sort.enabled"

  def steps(query: DataFrame): Seq[SparkPlan] = stepsIn(query.queryExecution.executedPlan)

  def stepsIn(plan: SparkPlan): Seq[SparkPlan] =
    collect(plan) { case step: SortedRunsExec => step: SparkPlan }.toList

  def runs(query: DataFrame): Long = steps(query).map(_.longMetric("numRuns").value).sum

  def sortedRows(query: DataFrame): Long = steps(query).map(_.longMetric("numSortedRows").value).sum

  /** One partition whose columns a and b are in no order, and tie often. */
  def table(spark: SparkSession, rows: Long, more: String*): DataFrame =
    withKeys(spark.range(0, rows, 1, 1).toDF(), more: _*)

  def withKeys(ids: DataFrame, more: String*): DataFrame = ids.selectExpr(
    Seq("id", "concat('key ', pmod(hash(id), 500)) as a", "hash(id, 1) % 9 as b") ++ more: _*
  )

  def withoutRuns[T](spark: SparkSession)(query: => T): T =
    try {
      spark.conf.set(Enabled, "false")
      query
    } finally spark.conf.unset(Enabled)
}
