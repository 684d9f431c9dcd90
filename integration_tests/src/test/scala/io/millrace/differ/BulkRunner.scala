package io.millrace.differ

import scala.concurrent.{Await, Future, blocking}
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.Duration

import io.millrace.differ.BulkProgram._
import org.apache.spark.HashPartitioner
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.col

/** Runs a `BulkProgram`. */
object BulkRunner {

  /** Gives the answer, and what adaptive execution made of the query. */
  def run(spark: SparkSession, program: BulkProgram): (Records, Seq[String]) =
    SqlRunner.withConf(spark, program.conf) {
      val table = program.table
      val partitions = spark.conf.get("spark.sql.shuffle.partitions").toInt
      def objects(of: Table) = Jobs.source(spark.sparkContext, of.maps)(BulkData.rows(of, _))
      def rows(of: Table) = spark.createDataFrame(objects(of), BulkData.schema(of))
      def shuffled(of: Table) = rows(of).repartition(col("k"))

      program.query match {
        case Repartition => digest(shuffled(table))
        case OrderBy => digest(rows(table).orderBy("k"))
        case Join(hint) =>
          val keys = spark.range(-1, table.keys.min(3000).toLong, 1, 1).selectExpr("int(id) as k")
          digest(rows(table).join(hint.fold(keys)(keys.hint(_)), Seq("k"), "left"))
        case Union =>
          digest(rows(table).union(rows(table.copy(salt = table.salt + 1))).repartition(col("k")))
        case Cached =>
          val cached = shuffled(table).cache()
          try Seq(cached, cached.where("k % 2 = 0")).map(digest(_)._1).reduce(_ ++ _) -> Nil
          finally cached.unpersist(blocking = true)
        case Concurrent =>
          val queries = (1 to 3).map(n => shuffled(table.copy(rowsPerMap = table.rowsPerMap / n)))
          val jobs = queries.map(query => Future(blocking(digest(query)._1)))
          jobs.foreach(Await.ready(_, Duration.Inf))
          (jobs.map(_.value.get.get).reduce(_ ++ _), Nil)
        case OfObjects(grouped) =>
          val pairs = objects(table).map(row => (row.getInt(0), row.toSeq.toArray))
          val placer = new HashPartitioner(partitions)
          val read =
            if (grouped) pairs.groupByKey(placer).flatMap(_._2)
            else pairs.partitionBy(placer).values
          (Jobs.sumOfHashes(read.coalesce(2))(_.toList.hashCode), Nil)
      }
    }

  private def digest(query: DataFrame): (Records, Seq[String]) = {
    val records = Jobs.sumOfHashes(query.queryExecution.toRdd)(_.hashCode)
    (records, Plans.decisions(query.queryExecution.executedPlan))
  }
}
