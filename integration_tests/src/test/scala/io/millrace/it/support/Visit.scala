package io.millrace.it.support

import java.nio.ByteBuffer
import java.util.Optional

import scala.concurrent.{Await, Promise}

import io.millrace.rpc.{RpcClient, RpcService}
import io.millrace.spark.netty.NettyNetwork
import org.apache.spark.SparkConf
import org.apache.spark.deploy.SparkInternals

/** One request to a Netty carrier of its own, on loopback, under Spark's security settings. */
object Visit {

  /** Whether the request got as far as the code that serves blocks. */
  def isLetIn(server: Map[String, String], visitor: Map[String, String]): Boolean =
    withNetwork(server) { serving =>
      val letIn = Promise[Boolean]()
      serving.listen(new RpcService {
        def onRequest(from: RpcService.Caller, bytes: ByteBuffer, to: RpcService.Responder): Unit =
          letIn.trySuccess(true)
        def onGone(caller: RpcService.Caller): Unit = letIn.trySuccess(false)
      })
      withNetwork(visitor) { visiting =>
        val up = Promise[Boolean]()
        val listener = new RpcClient.Listener {
          def onUp(): Unit = up.trySuccess(true)
          def onBroken(reason: String): Unit = up.trySuccess(false)
        }
        val client = visiting.connect(serving.address, listener)
        if (Await.result(up.future, Patience.Limit)) client.ask(ByteBuffer.allocate(1), _ => ())
        client.close()
        Await.result(letIn.future, Patience.Limit)
      }
    }

  private def withNetwork[T](settings: Map[String, String])(use: NettyNetwork => T): T = {
    val conf = new SparkConf(false).set("spark.app.id", "visited")
    settings.foreach { case (key, value) => conf.set(key, value) }
    val network =
      new NettyNetwork(SparkInternals.nettySettings(conf), "127.0.0.1", Optional.empty())
    try use(network)
    finally network.close()
  }
}
