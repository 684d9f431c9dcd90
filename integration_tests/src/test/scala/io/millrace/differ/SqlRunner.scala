package io.millrace.differ

import io.millrace.differ.SqlProgram._
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, Row, SparkSession}
import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.functions.{col, expr, udf}
import org.apache.spark.sql.types.StructType

/** Runs an `SqlProgram`. */
object SqlRunner {

  /** Stock Spark's own `getBytes` may share its array from this size on. */
  private val SharedFrom = 1024

  def withConf[T](spark: SparkSession, conf: Conf)(query: => T): T =
    try {
      conf.foreach { case (key, value) => spark.conf.set(key, value) }
      query
    } finally conf.keys.foreach(spark.conf.unset)

  def run(spark: SparkSession, program: SqlProgram): Records =
    withConf(spark, program.conf) {
      val table = program.table
      val maps = Jobs.source(spark.sparkContext, table.maps)(SqlData.rows(table, _))
      val source =
        spark.createDataFrame(maps, StructType.fromDDL(table.ddl))
      finish(program.steps.foldLeft(source)(apply(_, _, table)), program.ending)
    }

  private def apply(rows: DataFrame, step: Step, table: Table): DataFrame = step match {
    case RoundRobin(partitions) => inFewTasks(rows.repartition(partitions), partitions)
    case ByKey(partitions) => inFewTasks(rows.repartition(partitions, col("k")), partitions)
    case ByRange(partitions) =>
      inFewTasks(rows.repartitionByRange(partitions, col("k")), partitions)
    case Aggregate(function, grouped) =>
      val values = table.valueColumns.map { case (name, kind) =>
        expr(if (kind.orderable) s"$function($name)" else s"max_by($name, id)").as(name)
      }
      val id = expr("max(id)").as("id")
      if (grouped) rows.groupBy("k").agg(id, values: _*).select(rows.columns.map(col).toList: _*)
      else rows.agg(id, expr(s"$function(k)").as("k") :: values: _*)
    case Join(hint) => joinNext(rows, hint, "true")
    case JoinOnKey => joinNext(rows, Some("merge"), "k <=> nextKey")
    case OrderBy => rows.orderBy("k")
    case SortBy(keys, global) =>
      rows.createOrReplaceTempView("unsorted")
      val by = if (global) "order by" else "sort by"
      rows.sparkSession.sql(s"select * from unsorted $by ${keys.mkString(", ")}")
    case Window => ranked(rows, "k", Nil)
    case Rank(keys) => ranked(rows, "id % 2", keys)
    case Limit(count) => rows.limit(count)
    case Sample => rows.sample(0.5, table.salt.toLong)
    case FailTask =>
      val passes = udf { () =>
        Retries.failFirstAttempt()
        true
      }
      rows.filter(passes.asNondeterministic()())
  }

  private def joinNext(rows: DataFrame, hint: Option[String], also: String): DataFrame = {
    val others = rows.selectExpr("id + 1 as next", "k as nextKey", "id % 7 as mark")
    val joined = rows.join(hint.fold(others)(others.hint(_)), expr(s"$also and id = next"), "left")
    joined.withColumn("id", expr("id * 8 + coalesce(mark, 7)")).drop("next", "nextKey", "mark")
  }

  private def ranked(rows: DataFrame, group: String, keys: List[String]): DataFrame = {
    val window = s"partition by $group order by ${(keys :+ "id").mkString(", ")}"
    rows.withColumn("id", expr(s"id * 8 + row_number() over ($window) % 8"))
  }

  /** Spark would merge `coalesce` with the shuffle, but not across a sample. */
  private def inFewTasks(rows: DataFrame, partitions: Int): DataFrame =
    if (partitions <= 4) rows else rows.sample(1.0, 0L).coalesce(2)

  private def finish(rows: DataFrame, ending: Ending): Records = {
    val schema = rows.schema
    def internal = rows.queryExecution.toRdd
    ending match {
      case Collect => Records.of(0, rows.collect().toVector)
      case Take(count) => Records.of(0, rows.take(count).toVector)
      case FailFetch => keeping(Retries.failFetch(internal, 1), schema)(_.copy())
      case KeepBytes =>
        Jobs.collect(internal.map(row => safe(row).asInstanceOf[UnsafeRow].getBytes))
      case KeepFields => keeping(internal, schema)(r => InternalRow.fromSeq(safe(r).toSeq(schema)))
      case KeepRows => keeping(internal, schema)(safe)
    }
  }

  private def safe(row: InternalRow): InternalRow = row match {
    case unsafe: UnsafeRow if unsafe.getSizeInBytes < SharedFrom => unsafe
    case _ => row.copy()
  }

  /** Looks at what was kept of each row only when its partition has ended. */
  private def keeping(rows: RDD[InternalRow], schema: StructType)(
      keep: InternalRow => InternalRow
  ): Records = Jobs.collect(rows.mapPartitions { all =>
    val toRow = CatalystTypeConverters.createToScalaConverter(schema)
    all.map(keep).toVector.iterator.map(toRow(_).asInstanceOf[Row])
  })
}
