package io.millrace.it.odd

import org.apache.spark.sql.SparkSession

/** A job that leans on how stock Spark behaves. It gives its answer as one line. */
final case class OddJob(name: String, master: String, settings: (String, String)*)(
    val run: SparkSession => Any
)

/** For spark-submit: runs the jobs that are named, each in an application of its own. */
object OddJob {
  val Failed = "a task failed"

  def prefix(name: String): String = s"answer to '$name': "

  def main(names: Array[String]): Unit = {
    (AnswerJobs.all ++ MemoryJobs.all ++ SqlMemoryJobs.all ++ SizeJobs.all ++ SortJobs.all :+ MemoryJobs.ManySlots)
      .filter(job => names.contains(job.name))
      .foreach { job =>
        val spark = job.settings
          .foldLeft(SparkSession.builder().master(job.master)) { case (builder, (key, value)) =>
            builder.config(key, value)
          }
          .getOrCreate()
        try println(prefix(job.name) + answer(job, spark))
        finally spark.stop()
      }
    sys.exit(0) // A barrier stage leaves a timer thread behind.
  }

  private def answer(job: OddJob, spark: SparkSession): Any =
    try job.run(spark)
    catch { case e: org.apache.spark.SparkException if e.getMessage.contains("Task") => Failed }
}
