package io.millrace.it.support

import java.nio.file.{Files, Path}

/**
 * A child process in `directory`, where its output stays. It does not outlive the test's thread.
 */
final class Program(command: Seq[String], directory: Path, input: String = "")
    extends AutoCloseable {
  private val file = Files.createTempFile(directory, "program-", ".out")
  private val process = new ProcessBuilder(Seq("setpriv", "--pdeathsig", "KILL") ++ command: _*)
    .directory(directory.toFile)
    .redirectErrorStream(true)
    .redirectOutput(file.toFile)
    .start()
  process.getOutputStream.write(input.getBytes)
  process.getOutputStream.close()

  def pid: Long = process.pid

  def output: Seq[String] = Cluster.logLines(file)

  /** Waits for its end, and gives its output. */
  def finish(status: Int = 0): Seq[String] =
    try {
      Patience.until(s"it ends: see $file")(!process.isAlive)
      assert(process.exitValue == status, s"$command:\n${output.takeRight(30).mkString("\n")}")
      output
    } finally close()

  override def close(): Unit = {
    process.descendants.forEach(child => child.destroyForcibly())
    process.destroyForcibly().waitFor()
  }
}
