package io.millrace.it

import io.millrace.differ.{Dice, SortGenerator, SqlData, SqlGenerator}
import io.millrace.it.support.{Cluster, Sorting, SparkSuite}
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{RowOrdering, SortOrder}
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.types.StructType

/**
 * What the step itself gives out, beside Spark's own ordering. A query's answer would not show a
 * wrong order, since Spark's sort would mend it.
 */
class SortOrderSuite extends SparkSuite {
  private val first = sys.props.get("seed").fold(0L)(_.toLong)
  private val seeds = first until first + sys.props.get("seeds").fold(250)(_.toInt)

  private def start() = fresh(
    Cluster.local(
      SqlGenerator.Interpreted.toSeq ++ Seq(
        "spark.sql.adaptive.enabled" -> "false",
        "spark.sql.datetime.java8API.enabled" -> "true",
        "spark.sql.timeType.enabled" -> "true",
        "spark.sql.timestampNanosTypes.enabled" -> "true"
      ): _*
    )
  ).spark

  private def rowsOf(plan: SparkPlan): Vector[InternalRow] =
    plan.execute().map(_.copy()).collect().toVector

  /** Gives whether all rows were in one run, which had to be in Spark's order by all keys. */
  private def check(rows: DataFrame, keys: Seq[String], whole: Boolean): Boolean = {
    rows.createOrReplaceTempView("t")
    val query = rows.sparkSession.sql(s"select * from t sort by ${keys.mkString(", ")}")
    Sorting.steps(query).exists { step =>
      val order: Seq[SortOrder] =
        query.queryExecution.executedPlan.collectFirst { case sort: SortExec => sort }.get.sortOrder
      val ordering = RowOrdering.create(order, step.output)
      def ids(rows: Seq[InternalRow]) = rows.map(_.getLong(0))
      val (input, output) = (rowsOf(step.children.head), rowsOf(step))
      val expected = ids(input.sorted(ordering))
      assert(ids(output.sorted(ordering)) == expected, "Rows or their ties have changed.")
      val oneRun = whole && Sorting.runs(query) == 1 && Sorting.sortedRows(query) == input.size
      if (oneRun) assert(ids(output) == expected, "The run is out of order.")
      oneRun
    }
  }

  test("a run is in Spark's order, and keeps the order of its ties") {
    val spark = start()
    val inOneRun = seeds.count { seed =>
      val generator = new SortGenerator(new Dice(seed), SparkInternals.isAtLeast(4, 0))
      val table = generator.table().copy(maps = 1)
      val keys = generator.keys(table)
      val source = spark.sparkContext.parallelize(SqlData.rows(table, 0).toVector, 1)
      val whole = !table.ddl.contains("array") && !table.ddl.contains("collate")
      withClue(s"-Dseed=$seed: ${table.ddl} by $keys. ") {
        check(spark.createDataFrame(source, StructType.fromDDL(table.ddl)), keys, whole)
      }
    }
    info(s"$inOneRun of ${seeds.size} tables were sorted in one run")
    assert(inOneRun >= seeds.size / 2)
  }

  test("so is a run of many pages, with fields past the 64th and columns that cannot be null") {
    val fillers = (1 to 64).map(n => s"$n as c$n")
    val rows = Sorting.table(start(), 30000, fillers :+ "nullif(hash(id) % 4, 0) as last": _*)
    assert(check(rows, Seq("last desc nulls first", "b", "a desc"), whole = true))
  }

  test("so is a run by strings that part one by one, deep inside") {
    val long = "concat(repeat('x', pmod(hash(id), 900)), 'y', b) as long"
    val rows = Sorting.table(start(), 3000).selectExpr("id", long)
    assert(check(rows, Seq("long"), whole = true))
  }

  test("so is a run by the types of time that this Spark has") {
    val micros = "timestamp_micros(hash(id) % 3)"
    val types = Seq(
      true -> micros,
      SparkInternals.isAtLeast(4, 1) -> "make_time(pmod(hash(id), 24), 0, 0.000001)",
      SparkInternals.isAtLeast(4, 3) ->
        "cast(concat(1969 + pmod(hash(id), 2), '-01-01 00:00:00.0000', 10000 + pmod(hash(id, 2), 3000)) as timestamp_ntz(9))"
    )
    val spark = start()
    for ((true, time) <- types)
      assert(check(Sorting.table(spark, 2000, s"$time as t"), Seq("t desc", "b"), whole = true))
  }
}
