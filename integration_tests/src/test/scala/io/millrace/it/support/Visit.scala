package io.millrace.it.support

import java.net.InetAddress
import java.util.{List => JavaList, Map => JavaMap, Optional}

import io.millrace.carrier.netty.NettyCarrier
import io.millrace.config.Settings
import io.millrace.fetch.Chunk
import io.millrace.membership.{Directory, StaticDirectory}
import io.millrace.serve.BlockStore
import io.millrace.transport.Transport
import io.millrace.wire.BlockId
import org.apache.spark.SparkConf
import org.apache.spark.deploy.SparkInternals

/** One fetch from a Netty carrier of its own, on loopback, under Spark's security settings. */
object Visit {
  private val Block = BlockId.of(0, 0, 0)

  /** Whether the visitor got the block. */
  def isLetIn(server: Map[String, String], visitor: Map[String, String]): Boolean = {
    val peers = StaticDirectory.of(JavaList.of())
    withPeer("server", peers, server) { serving =>
      val served = withPeer("visitor", peers, visitor) { visiting =>
        val fetch = visiting.fetch("server", java.util.Collections.singletonList(Block))
        try fetch.await(java.time.Duration.ofMinutes(1)).isInstanceOf[Chunk]
        finally fetch.close()
      }
      served || !serving.state.readers.isEmpty
    }
  }

  private def withPeer[T](name: String, peers: Directory, settings: Map[String, String])(
      use: Transport => T
  ): T = {
    val conf = new SparkConf(false).set("spark.app.id", "visited").setAll(settings)
    val netty = new NettyCarrier(SparkInternals.nettySettings(conf), "127.0.0.1", Optional.empty())
    val transport = Transport
      .builder(name)
      .host(InetAddress.getByName("127.0.0.1"))
      .settings(Settings.of(JavaMap.of(Settings.TIMEOUT.key, "2s")))
      .directory(peers)
      .serve(BlockStore.of(JavaMap.of(Block, Array[Byte](1))))
      .netty(netty, netty.port)
      .startWithoutUcx()
    try use(transport)
    finally {
      transport.close()
      netty.close()
    }
  }
}
