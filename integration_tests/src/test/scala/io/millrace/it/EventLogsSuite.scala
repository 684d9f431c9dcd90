package io.millrace.it

import java.nio.file.{Files, Path}

import scala.collection.JavaConverters._
import scala.util.Random

import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import io.millrace.it.support._
import io.millrace.metrics.Counter
import org.apache.spark.deploy.SparkInternals

/** The jar's commands, on the logs that this Spark really leaves. */
class EventLogsSuite extends SparkSuite {
  private def json(arguments: Any*): JsonNode = {
    val java = Seq(s"${sys.props("java.home")}/bin/java", "-XX:TieredStopAtLevel=1")
    val command = java ++ Seq("-jar", Launch.Jar) ++ arguments.map(_.toString) :+ "--json"
    new ObjectMapper().readTree(new Program(command, Cluster.newDirectory()).finish().last)
  }

  private def logging(logs: Path, settings: (String, String)*): Cluster = fresh(
    Cluster.local(
      Seq("spark.eventLog.enabled" -> "true", "spark.eventLog.dir" -> logs.toString) ++ settings: _*
    )
  )

  /** Gives the bytes that Spark counted as written. */
  private def shuffle(cluster: Cluster): Long = {
    val recorder = new Recorder
    cluster.sc.addSparkListener(recorder)
    assert(cluster.sc.parallelize(1 to 1000, 4).map(n => (n, n)).groupByKey(3).count() == 1000)
    SparkInternals.drainEvents(cluster.sc)
    Run((), recorder.take(), Map.empty).written(_.bytesWritten)
  }

  private def texts(array: JsonNode): List[String] = array.asScala.map(_.asText).toList

  test("estimate reads each codec, in a file and rolling, ended and in progress") {
    val logs = Cluster.newDirectory()
    def estimates = json("estimate", logs).get("applications").asScala.toList
    val written = Seq("none", "zstd", "lz4", "snappy", "lzf").zipWithIndex.map { case (codec, n) =>
      val cluster = logging(
        logs,
        Cluster.Stock,
        "spark.eventLog.compress" -> s"${codec != "none"}",
        "spark.eventLog.compression.codec" -> codec.replace("none", "lz4"),
        "spark.eventLog.rolling.enabled" -> s"${n % 2 == 1}"
      )
      val (id, bytes) = (cluster.sc.applicationId, shuffle(cluster))
      // Only these two write out all that they have when Spark flushes.
      if (n < 2) {
        val running = estimates.find(_.get("id").asText == id).get
        assert(running.get("shuffleBytes").asLong == bytes)
        assert(texts(running.get("warnings")) == Seq("It ends before its application does."))
      }
      id -> bytes
    }
    stopCluster()

    val all = estimates
    assert(all.map(one => one.get("id").asText -> one.get("shuffleBytes").asLong).sorted == written)
    assert(all.forall(_.get("warnings").isEmpty))

    // Only the fullest log of a run is reported, so those that are cut have their own folder.
    val (cut, damaged, random) = (Cluster.newDirectory(), Cluster.newDirectory(), new Random(1))
    val files =
      Files.walk(logs).iterator.asScala.filter(_.toString.matches(".*\\.(zstd|lz4|snappy|lzf)"))
    for (file <- files.toList.filter(Files.size(_) > 0); n <- 0 until 100) {
      val bytes = Files.readAllBytes(file)
      val at = random.nextInt(bytes.length)
      bytes(at) = random.nextInt().toByte
      val name = s"$n-${file.getFileName}"
      if (n < 50) Files.write(cut.resolve(name), bytes.take(at))
      else Files.write(damaged.resolve(name), bytes)
    }
    assert(!json("estimate", damaged).get("applications").isEmpty)
    val rest = json("estimate", cut).get("applications").asScala.toList
    assert(
      rest.exists(one => texts(one.get("warnings")).exists(_.contains("cut short or damaged")))
    )
  }

  test("compare matches a query's stages on stock Spark and on Millrace, and has its paths") {
    val Seq(before, after) = Seq.fill(2)(Cluster.newDirectory())
    def query(cluster: Cluster): Unit = {
      val rows = cluster.spark.range(0, 200000, 1, 4).selectExpr("id", "id % 1000 as key")
      assert(rows.repartition(5).groupBy("key").count().collect().length == 1000)
    }
    query(logging(before, Cluster.Stock))
    query(logging(after))
    val read = Cluster.manager.metrics.get(Counter.LOCAL_BYTES_READ)
    stopCluster()

    val comparison = json("compare", before, after)
    // Each cluster's JVM options name a temporary directory, which only tells the runs apart.
    assert(texts(comparison.get("warnings")).isEmpty)
    assert(comparison.at("/stages/0/operators").asText == "Range")
    assert(comparison.get("stages").size == 3)
    assert(comparison.at("/after/bytesByPath").toString == s"""{"local":$read}""")
    assert(comparison.at("/before/total/shuffleBytesWritten").asLong > 2 * read)

    val Seq(stock, ours) = json("estimate", before, after).get("applications").asScala.toList
    assert(stock.at("/bytesSaved/low").asLong > 0)
    assert(ours.get("nothingToGain").asText == "It ran on Millrace already.")
  }
}
