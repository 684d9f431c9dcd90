package io.millrace.bench.netty;

import java.io.IOException;
import java.net.InetAddress;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.network.BlockDataManager;
import org.apache.spark.network.netty.NettyBlockTransferService;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.SerializerManager;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Spark's own service, as an executor with all of this host's cores starts it. */
final class NettyService extends NettyBlockTransferService {
  private NettyService(SparkConf conf, String host) {
    super(
        conf,
        new SecurityManager(conf, Option.empty(), SecurityManager.$lessinit$greater$default$3()),
        new SerializerManager(new JavaSerializer(conf), conf),
        host,
        host,
        /* _port= */ 0,
        Runtime.getRuntime().availableProcessors(),
        /* driverEndPointRef= */ null);
  }

  /** With no blocks, it can only fetch. */
  static NettyService start(SparkConf conf, InetAddress host, @Nullable BlockDataManager blocks) {
    NettyService service = new NettyService(conf, host.getHostAddress());
    service.init(blocks);
    return service;
  }

  /** Opens the pooled connection that the first fetch would otherwise open. */
  void connect(String host, int port) throws IOException, InterruptedException {
    clientFactory.createClient(host, port);
  }

  String ioMode() {
    return transportConf.ioMode();
  }
}
