package org.apache.spark

import org.apache.spark.memory.MemoryConsumer

/** Another operator of the running task, which never spills. */
final class GreedyConsumer private (task: TaskContext)
    extends MemoryConsumer(
      task.taskMemoryManager(),
      task.taskMemoryManager().getTungstenMemoryMode
    ) {
  def this() = this(TaskContext.get())

  /** Takes all the memory that the task can get, from its other consumers too. */
  def takeAll(): Unit = { acquireMemory(1L << 40); () }

  def giveBack(): Unit = freeMemory(getUsed)

  def heldByOthers: Long = task.taskMemoryManager().getMemoryConsumptionForThisTask - getUsed

  def spilledBytes: Long = task.taskMetrics().diskBytesSpilled

  def killTask(): Unit = task.markInterrupted("The test cancels it.")

  override def spill(size: Long, trigger: MemoryConsumer): Long = 0
}
