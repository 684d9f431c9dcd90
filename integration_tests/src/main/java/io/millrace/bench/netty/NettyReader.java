package io.millrace.bench.netty;

import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Task;
import io.millrace.tools.path.Verifier;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.jspecify.annotations.Nullable;

/** Drives Spark's service with the flow control of Spark's ShuffleBlockFetcherIterator. */
final class NettyReader implements DataPath.Reader {
  private record Request(URI peer, int start, int blocks) {}

  private sealed interface Result {}

  private record Arrived(int block, ManagedBuffer buffer) implements Result {}

  private record Failed(String block, Throwable cause) implements Result {}

  private final NettyService service;
  private final List<URI> peers;
  private final long maxInFlight;

  NettyReader(SparkConf conf, InetAddress host, List<String> peers) {
    this.maxInFlight = conf.getSizeAsMb("spark.reducer.maxSizeInFlight", "48m") << 20;
    this.peers = peers.stream().map(address -> URI.create("//" + address)).toList();
    this.service = NettyService.start(conf, host, null);
  }

  @Override
  public void connect() throws IOException, InterruptedException {
    for (URI peer : peers) {
      service.connect(peer.getHost(), peer.getPort());
    }
  }

  @Override
  public void fetch(Task task, Verifier verifier) throws IOException, InterruptedException {
    List<Request> requests = plan(task);
    BlockingQueue<Result> results = new LinkedBlockingQueue<>();
    int sent = 0;
    long blocksInFlight = 0;
    for (int taken = 0; taken < task.blocks().size(); taken++) {
      while (sent < requests.size()
          && (blocksInFlight == 0
              || (blocksInFlight + requests.get(sent).blocks()) * task.blockBytes()
                  <= maxInFlight)) {
        Request request = requests.get(sent++);
        blocksInFlight += request.blocks();
        send(task, request, results);
      }
      verify(results.poll(DataPath.PATIENCE.toSeconds(), TimeUnit.SECONDS), verifier);
      blocksInFlight--;
    }
  }

  @Override
  public String transport() {
    return service.ioMode().toLowerCase(Locale.ROOT);
  }

  @Override
  public void close() {
    service.close();
  }

  /** A request ends with the block that brings it to a fifth of what may be in flight. */
  private List<Request> plan(Task task) {
    int perRequest = (int) Math.max(1, Math.ceil(maxInFlight / 5.0 / task.blockBytes()));
    List<Request> requests = new ArrayList<>();
    for (int peer = 0; peer < peers.size(); peer++) {
      Task.Share share = task.share(peer, peers.size());
      int blocks = share.blocks().size();
      for (int at = 0; at < blocks; at += perRequest) {
        requests.add(
            new Request(peers.get(peer), share.start() + at, Math.min(perRequest, blocks - at)));
      }
    }
    // As Spark does, to spread the load over the peers.
    Collections.shuffle(requests);
    return requests;
  }

  private void send(Task task, Request request, BlockingQueue<Result> results) {
    Map<String, Integer> positions = new LinkedHashMap<>();
    for (int block = request.start(); block < request.start() + request.blocks(); block++) {
      positions.put(task.blocks().get(block).toString(), block);
    }
    BlockFetchingListener listener =
        new BlockFetchingListener() {
          @Override
          public void onBlockFetchSuccess(String block, ManagedBuffer buffer) {
            results.add(new Arrived(positions.get(block), buffer.retain()));
          }

          @Override
          public void onBlockFetchFailure(String block, Throwable cause) {
            results.add(new Failed(block, cause));
          }
        };
    service.fetchBlocks(
        request.peer().getHost(),
        request.peer().getPort(),
        "server",
        positions.keySet().toArray(String[]::new),
        listener,
        null);
  }

  private static void verify(@Nullable Result result, Verifier verifier) throws IOException {
    if (!(result instanceof Arrived arrived)) {
      throw new IOException(
          "A fetch over netty ended as %s.".formatted(result == null ? "silence" : result));
    }
    // Not nioByteBuffer(), which would copy a block that came in several reads.
    ByteBuf bytes = (ByteBuf) arrived.buffer().convertToNetty();
    try {
      for (ByteBuffer piece : bytes.nioBuffers()) {
        verifier.accept(arrived.block(), piece);
      }
    } finally {
      bytes.release();
      arrived.buffer().release();
    }
  }
}
