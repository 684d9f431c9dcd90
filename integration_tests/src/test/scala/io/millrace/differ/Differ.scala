package io.millrace.differ

import java.nio.file.{Files, Paths}

import org.apache.spark.SPARK_VERSION
import picocli.CommandLine
import picocli.CommandLine.ParameterException

/** The entry of `ci/differ`. It exits with 1 after a failed run, and with 2 after a bad option. */
object Differ {
  def main(arguments: Array[String]): Unit = {
    val options = new Options
    val command = new CommandLine(options)
    command.setExecutionStrategy { parsed =>
      if (CommandLine.printHelpIfRequested(parsed)) 0
      else {
        def check(holds: Boolean, message: String): Unit =
          if (!holds) throw new ParameterException(command, message)
        check(options.count > 0 && options.limitSeconds > 0, "A count or limit must be positive.")
        check(Files.isRegularFile(options.jar), s"There is no jar at ${options.jar}.")
        search(options)
      }
    }
    sys.exit(command.execute(arguments: _*))
  }

  private def search(options: Options): Int = {
    val parent = Files.createDirectories(Paths.get(sys.props("differ.logs")))
    val logs = Files.createTempDirectory(parent, "run-")
    println(s"Spark $SPARK_VERSION, against ${options.jar}. The logs are in $logs.")
    val search = new Search(options, logs)
    sys.addShutdownHook(search.close())
    val summary = search.run()
    println(summary.lines.mkString("\n", "\n", ""))
    if (summary.hasDifference || summary.missedFrames || summary.missedRuns) 1 else 0
  }
}
