package io.millrace.bench.scale;

import io.millrace.carrier.ucx.Ucx;
import io.millrace.config.Settings;
import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.serve.BlockStore;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Transports on real UCX, many to a process. Each serves its own number as its one block. */
@Command(name = RealPeers.NAME, hidden = true)
final class RealPeers implements Callable<Integer> {
  static final String NAME = "real-peers";

  private static final BlockId BLOCK = BlockId.of(0, 0, 0);

  @Parameters(index = "0")
  int port;

  @Parameters(index = "1")
  int first;

  @Parameters(index = "2")
  int count;

  @Override
  public Integer call() throws IOException {
    Driver.Line line = Driver.Line.to(port);
    for (int peer = first; peer < first + count; peer++) {
      builder(Integer.toString(peer), line, "2m")
          .serve(BlockStore.of(Map.of(BLOCK, blockOf(peer).array())))
          .start();
    }
    return Child.sayAndStay("ready");
  }

  /** Windows are small, so that a thousand servers fit on one host. */
  static TransportBuilder builder(String name, Driver.Line line, String memory) {
    Ucx.get().logErrorsOnly();
    return Transport.builder(name)
        .host(InetAddress.getLoopbackAddress())
        .directory(line.newClient())
        .settings(
            Settings.of(
                Map.of(
                    Settings.DEVICES.key(),
                    "lo",
                    Settings.WINDOW_SIZE.key(),
                    "128k",
                    Settings.MEMORY.key(),
                    memory)));
  }

  /** Fetches a peer's block and checks it. Returns how the fetch ended. */
  static Outcome read(Transport reader, int peer) throws IOException, InterruptedException {
    try (Fetch fetch = reader.fetch(Integer.toString(peer), List.of(BLOCK))) {
      Outcome outcome = fetch.await(Duration.ofMinutes(1));
      if (!(outcome instanceof Chunk chunk)) {
        return outcome;
      }
      if (!chunk.bytes().equals(blockOf(peer))) {
        throw new IOException("Peer %d sent the wrong bytes.".formatted(peer));
      }
      return fetch.await(Duration.ofMinutes(1));
    }
  }

  /** As {@link #read}, which must succeed. Returns the nanoseconds that it took. */
  static long timeRead(Transport reader, int peer) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Outcome end = read(reader, peer);
    if (!(end instanceof Outcome.Done)) {
      throw new IOException("A fetch ended in " + end);
    }
    return System.nanoTime() - start;
  }

  private static ByteBuffer blockOf(int peer) {
    return ByteBuffer.allocate(1024).putInt(0, peer);
  }
}
