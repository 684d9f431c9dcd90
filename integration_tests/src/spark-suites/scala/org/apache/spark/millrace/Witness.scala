package org.apache.spark.millrace

import java.util.{Map => JavaMap}

import io.millrace.metrics.Counter
import io.millrace.spark.UcxShuffleManager
import org.apache.spark.{SparkContext, SparkEnv, SparkMasterRegex, TaskContext, TaskFailedReason}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.scalatest.concurrent.Eventually.{eventually, interval, timeout}
import org.scalatest.time.SpanSugar._

/** Sees into the contexts that Spark's tests create and stop by themselves. */
final class Witness extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = new Witness.OnDriver

  override def executorPlugin(): ExecutorPlugin = new Witness.OnExecutor
}

object Witness {
  private var managersSeen = Vector.empty[Class[_]]
  private var bytesSeen = Bytes.Zero

  /** The class of the shuffle manager of each context so far. */
  def managers: Seq[Class[_]] = synchronized(managersSeen)

  /** What the executors of those contexts have read. */
  def bytes: Bytes = synchronized(bytesSeen)

  private final class OnDriver extends DriverPlugin {
    private var sc: SparkContext = _

    override def init(sc: SparkContext, context: PluginContext): JavaMap[String, String] = {
      this.sc = sc
      Witness.synchronized(managersSeen :+= sc.env.shuffleManager.getClass)
      JavaMap.of()
    }

    /** The last step of a context's start. Without the wait, one executor may run every task. */
    override def registerMetrics(appId: String, context: PluginContext): Unit = sc.master match {
      case SparkMasterRegex.LOCAL_CLUSTER_REGEX(executors, _, _) =>
        eventually(timeout(5.minutes), interval(50.millis)) {
          assert(sc.getExecutorIds().size == executors.toInt, "not all executors have registered")
        }
      case _ =>
    }

    override def receive(message: Any): AnyRef = Witness.synchronized {
      bytesSeen += message.asInstanceOf[Bytes]
      "counted"
    }
  }

  /** Reports before a task's result leaves, so a job's bytes are known when it ends. */
  private final class OnExecutor extends ExecutorPlugin {
    private val task = new ThreadLocal[TaskContext]
    private var driver: PluginContext = _
    private var manager: UcxShuffleManager = _
    private var remote = 0L
    private var reported = Bytes.Zero

    override def init(context: PluginContext, settings: JavaMap[String, String]): Unit = {
      driver = context
      manager = SparkEnv.get.shuffleManager.asInstanceOf[UcxShuffleManager]
    }

    override def onTaskStart(): Unit = task.set(TaskContext.get())

    override def onTaskSucceeded(): Unit = report()

    override def onTaskFailed(reason: TaskFailedReason): Unit = report()

    private def report(): Unit = synchronized {
      remote += Option(task.get).fold(0L)(_.taskMetrics().shuffleReadMetrics.remoteBytesRead)
      task.remove()
      val total = Bytes(
        remote,
        ucx = manager.metrics.get(Counter.UCX_BYTES_READ),
        netty = manager.metrics.get(Counter.NETTY_BYTES_READ),
        sameHost = manager.metrics.get(Counter.SAME_HOST_BYTES_READ),
        local = manager.metrics.get(Counter.LOCAL_BYTES_READ)
      )
      val growth = total - reported
      reported = total
      if (growth != Bytes.Zero) driver.ask(growth)
    }
  }
}
