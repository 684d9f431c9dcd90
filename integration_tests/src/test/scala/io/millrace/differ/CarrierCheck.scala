package io.millrace.differ

import io.millrace.it.support.Cluster
import io.millrace.metrics.Counter
import org.apache.spark.SparkContext

/** Apart from `Application`, which must load on stock Spark, without Millrace's classes. */
object CarrierCheck {

  /** No byte took Spark's fetcher, nor UCX where the Netty carrier is forced. */
  def apply(sc: SparkContext, settings: Settings): Unit = {
    val forced = settings.conf.get(Settings.Carrier).contains("netty")
    val unwanted = Counter.NETTY_BYTES_READ :: (if (forced) List(Counter.UCX_BYTES_READ) else Nil)
    val bytes = sc.parallelize(0 to 1, 2).map(_ => unwanted.map(Cluster.manager.metrics.get).sum)
    require(bytes.reduce(_ + _) == 0, "Bytes missed their carrier.")
  }
}
