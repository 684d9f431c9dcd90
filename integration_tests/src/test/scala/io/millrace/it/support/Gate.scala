package io.millrace.it.support

import java.nio.file.{Files, Path, Paths}

import org.apache.spark.TaskContext

/** Holds a task at a known point, in whichever process, while the test makes a fault. */
final class Gate private (directory: String) extends Serializable {
  private def reached = Paths.get(directory, "reached")

  /** Whoever creates this file opens the gate. */
  def opener: Path = Paths.get(directory, "open")

  /** In a task: waits until the gate is open, or the task is killed. */
  def pass(): Unit = {
    Files.write(reached, Array.emptyByteArray)
    Patience.until("the gate opens")(Files.exists(opener) || TaskContext.get.isInterrupted())
  }

  /** The same rows, with the gate after the first: its reader is then inside a block. */
  def afterFirst[T](rows: Iterator[T]): Iterator[T] = rows.zipWithIndex.map { case (row, i) =>
    if (i == 0) pass()
    row
  }

  def awaitTask(): Unit = Patience.until("a task is at the gate")(Files.exists(reached))

  def open(): Unit = Files.write(opener, Array.emptyByteArray)
}

object Gate {
  def apply(cluster: Cluster): Gate =
    new Gate(Files.createTempDirectory(cluster.directory, "gate-").toString)
}
