package io.millrace.differ

import java.util.Arrays

import scala.util.Random

import io.millrace.it.support.Pinned
import org.apache.spark.{HashPartitioner, SparkContext}

/**
 * An application's first large block, which begins on UCX and ends on the Netty carrier. Programs
 * seldom make a block that is long enough, so this one runs under each batch's codec and cipher.
 */
object CarrierChange {
  private val Rows = 64

  /** Stock Spark runs it too, so that both sides have the same ids afterwards. */
  def run(sc: SparkContext, settings: Settings, ours: Boolean): Unit = {
    // That reads the whole block before its first row, perhaps before the carrier has connected.
    val checked = ours && !settings.conf.contains("spark.shuffle.detectCorrupt.useExtraMemory")
    val written = Pinned(sc.parallelize(0 until Rows, 1).map(n => (n, bytesOf(n))), "0")
    val read = written.partitionBy(new HashPartitioner(1)).mapPartitions { rows =>
      val right = rows.count { case (n, bytes) =>
        if (checked) CarrierCheck.awaitTheNettyCarrier()
        Arrays.equals(bytes, bytesOf(n))
      }
      Iterator(right == Rows && (!checked || CarrierCheck.bothHaveCarried))
    }
    require(Pinned(read, "1").first(), "A block did not change its carrier, or lost rows by it.")
  }

  private def bytesOf(row: Int): Array[Byte] = {
    val bytes = new Array[Byte](64 << 10)
    new Random(row).nextBytes(bytes)
    bytes
  }
}
