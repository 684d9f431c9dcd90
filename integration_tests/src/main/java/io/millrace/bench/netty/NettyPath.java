package io.millrace.bench.netty;

import io.millrace.tools.path.DataPath;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;

/**
 * Stock Spark's block transfer, with Spark's defaults for whatever the configuration leaves out.
 */
public final class NettyPath implements DataPath {
  private final SparkConf conf = new SparkConf(false).set("spark.app.id", "bench");
  private final InetAddress host;

  public NettyPath(Map<String, String> configuration, InetAddress host) {
    this.host = host;
    configuration.forEach(conf::set);
  }

  @Override
  public String name() {
    return "netty";
  }

  @Override
  public Server serve(Path directory) {
    NettyService service = NettyService.start(conf, host, new IndexedBlocks(conf, directory));
    return new Server() {
      @Override
      public String address() {
        return service.hostName() + ":" + service.port();
      }

      @Override
      public void close() {
        service.close();
      }
    };
  }

  @Override
  public Reader open(List<String> peers) {
    return new NettyReader(conf, host, peers);
  }
}
