package org.apache.spark.millrace

/** Shuffle bytes read: `remote` by Spark's task metrics, the others by Millrace's counters. */
final case class Bytes(remote: Long, ucx: Long, netty: Long, sameHost: Long, local: Long) {
  def +(other: Bytes): Bytes = combine(other)(_ + _)

  def -(other: Bytes): Bytes = combine(other)(_ - _)

  override def toString: String =
    s"$remote remote bytes: $ucx over UCX, $netty by Spark's fetcher; $sameHost same-host, $local local"

  private def combine(other: Bytes)(f: (Long, Long) => Long) = Bytes(
    f(remote, other.remote),
    f(ucx, other.ucx),
    f(netty, other.netty),
    f(sameHost, other.sameHost),
    f(local, other.local)
  )
}

object Bytes {
  val Zero: Bytes = Bytes(0, 0, 0, 0, 0)
}
