package example;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.serve.BlockStore;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One peer fetches a block of several windows from another, over loopback. */
public final class FetchBlock {
  private FetchBlock() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    BlockId block = BlockId.of(0, 0, 0);
    byte[] served = new byte[5_000_000];
    new Random().nextBytes(served);
    BlockStore blocks = BlockStore.of(Map.of(block, served));
    Directory peers = StaticDirectory.of(List.of());
    InetAddress host = InetAddress.getLoopbackAddress();

    try (Transport a = Transport.builder("a").host(host).directory(peers).serve(blocks).start();
        Transport b = Transport.builder("b").host(host).directory(peers).start();
        Fetch fetch = b.fetch(a.descriptor().name(), List.of(block))) {
      ByteBuffer fetched = ByteBuffer.allocate(served.length);
      while (fetch.await(Duration.ofMinutes(1)) instanceof Chunk chunk) {
        fetched.put(chunk.bytes());
      }
      if (fetch.poll() instanceof Outcome.Failed failed) {
        throw new IOException(failed.message());
      }
      if (!Arrays.equals(fetched.array(), served)) {
        throw new IOException("The bytes differ.");
      }
      System.out.printf("Fetched %d bytes over %s.%n", fetched.position(), b.transports());
    }
  }
}
