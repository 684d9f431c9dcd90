package io.millrace.differ

import java.io.IOException
import java.lang.ProcessBuilder.Redirect
import java.lang.management.ManagementFactory
import java.net.{InetAddress, ServerSocket, Socket, SocketTimeoutException}
import java.nio.file.{Files, Path, Paths}
import java.util.concurrent.TimeUnit

import scala.collection.JavaConverters._

import org.apache.commons.io.FileUtils

/**
 * Runs cases in a `Worker`, and replaces one that hangs or dies.
 *
 * @param jar
 *   Millrace's, or none for stock Spark
 */
final class WorkerProcess(jar: Option[Path], directory: Path, limitSeconds: Int)
    extends AutoCloseable {
  private val scratch = directory.resolve("scratch")
  private val jars = scratch.resolve("jars")
  private val output = directory.resolve("worker.out")
  @volatile private var closed = false
  @volatile private var process = Option.empty[Process]
  @volatile private var socket = Option.empty[Socket]

  def run(testCase: Case): Outcome =
    try {
      val connection = socket.getOrElse(start())
      socket = Some(connection)
      Worker.send(connection, testCase)
      Worker.receive[Outcome](connection)
    } catch {
      case e: IOException =>
        stop()
        val what =
          if (e.isInstanceOf[SocketTimeoutException]) s"gave no answer in $limitSeconds s"
          else "died"
        Outcome.Lost(s"The worker $what; see $output.")
    }

  private def start(): Socket = {
    if (closed) throw new IOException("The search has ended.")
    // A Spark home of its own, since executors work there and both sides give them the same names.
    Files.createDirectories(scratch)
    Files.createSymbolicLink(jars, Paths.get(sys.env("SPARK_HOME"), "jars"))
    val server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress)
    try {
      val builder = new ProcessBuilder(command(server.getLocalPort).asJava)
      builder.environment.put("SPARK_HOME", scratch.toString)
      builder.directory(directory.toFile).redirectErrorStream(true)
      process = Some(builder.redirectOutput(Redirect.appendTo(output.toFile)).start())
      server.setSoTimeout(limitSeconds * 1000)
      val accepted = server.accept()
      accepted.setSoTimeout(limitSeconds * 1000)
      accepted.setTcpNoDelay(true)
      accepted
    } finally server.close()
  }

  private def command(port: Int): List[String] = {
    val classPath = sys.props("java.class.path").split(':').toList ++ jar.map(_.toString)
    val besidesSpark = classPath.filterNot(_.startsWith(sys.env("SPARK_HOME")))
    val inherited = ManagementFactory.getRuntimeMXBean.getInputArguments.asScala.toList
    val logSettings = getClass.getResource("/log4j2-differ.properties")
    def options(log: String) = inherited.filter(_.startsWith("-XX:")) ++ List(
      s"-Dlog4j2.configurationFile=$logSettings",
      s"-Dmillrace.log=$directory/$log.log",
      s"-Djava.io.tmpdir=$scratch"
    )
    val executorOptions = options("executor-{{EXECUTOR_ID}}").mkString(" ")
    List(s"${sys.props("java.home")}/bin/java", "-Xms1g", "-Xmx1g") ++
      inherited.filterNot(_.startsWith("-XX:")) ++ options("driver") ++ List(
        s"-Dspark.executor.extraJavaOptions=$executorOptions",
        s"-Dspark.executor.extraClassPath=${besidesSpark.mkString(":")}",
        "-cp",
        classPath.mkString(":"),
        Worker.getClass.getName.stripSuffix("$"),
        port.toString,
        if (jar.isEmpty) "org.apache.spark.shuffle.sort.SortShuffleManager"
        else "io.millrace.spark.UcxShuffleManager"
      )
  }

  /** Any thread may call this. No worker starts afterwards. */
  override def close(): Unit = {
    closed = true
    stop()
  }

  private def stop(): Unit = synchronized {
    process.foreach { worker =>
      val executors = worker.descendants.iterator.asScala.toList
      worker.destroyForcibly().waitFor(10, TimeUnit.SECONDS)
      executors.foreach(_.destroyForcibly())
    }
    socket.foreach(_.close())
    process = None
    socket = None
    Files.deleteIfExists(jars)
    FileUtils.deleteQuietly(scratch.toFile)
  }
}
