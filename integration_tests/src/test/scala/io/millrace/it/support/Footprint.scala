package io.millrace.it.support

import java.io.File
import java.lang.management.{BufferPoolMXBean, ManagementFactory}
import java.nio.file.{Files, Paths}

import scala.collection.JavaConverters._

/** What a process holds after a full collection. */
final case class Footprint(
    descriptors: Int,
    threads: Long,
    heapKiB: Long,
    directKiB: Long,
    residentKiB: Long
) {
  override def toString: String =
    s"$descriptors descriptors, $threads threads; KiB: $heapKiB heap, $directKiB direct, $residentKiB resident"
}

object Footprint {
  def of(cluster: Cluster, executor: String): Footprint = cluster.on(executor) {
    System.gc()
    val heap = ManagementFactory.getMemoryMXBean.getHeapMemoryUsage.getUsed
    val pools = ManagementFactory.getPlatformMXBeans(classOf[BufferPoolMXBean]).asScala
    Footprint(
      new File("/proc/self/fd").list.length,
      status("Threads"),
      heap / 1024,
      pools.map(_.getMemoryUsed).sum / 1024,
      status("VmRSS")
    )
  }

  private def status(name: String): Long = {
    val lines = Files.readAllLines(Paths.get("/proc/self/status")).asScala
    lines.filter(_.startsWith(s"$name:")).head.filter(_.isDigit).toLong
  }
}
