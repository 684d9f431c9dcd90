package io.millrace.bench.rma;

import io.millrace.bench.path.PathName;
import io.millrace.tools.path.DataPath;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpRemoteKey;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpRequestParams;
import org.openucx.jucx.ucs.UcsConstants;

/** Reads and writes an {@link RmaTarget}'s memory with raw UCX, one operation to a block. */
public final class RmaInitiator implements Closeable {
  private static final int IN_FLIGHT = 64;

  private final PathName path;
  private final RmaHost host;
  private final UcpEndpoint endpoint;
  private final UcpRemoteKey key;
  private final long remote;
  private final UcpRequestParams params;
  private final ByteBuffer region;
  private final byte[] pattern;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Queue<UcpRequest> inFlight = new ArrayDeque<>();
  private long expected;

  public RmaInitiator(
      PathName path, Map<String, String> configuration, InetAddress local, int bytes, String target)
      throws IOException {
    this.path = path;
    host = RmaHost.open(path, configuration, local, bytes);
    region = host.region();
    pattern = new byte[bytes];
    params =
        new UcpRequestParams()
            .setMemoryType(UcsConstants.MEMORY_TYPE.UCS_MEMORY_TYPE_HOST)
            .setMemoryHandle(host.memory());
    String[] words = target.split(" ", 3);
    ByteBuffer address = direct(words[0]);
    ByteBuffer packedKey = direct(words[1]);
    remote = Long.parseLong(words[2]);
    try {
      endpoint = host.worker().newEndpoint(new UcpEndpointParams().setUcpAddress(address));
      await(endpoint.flushNonBlocking(null));
      key = endpoint.unpackRemoteKey(packedKey);
    } finally {
      Reference.reachabilityFence(address);
      Reference.reachabilityFence(packedKey);
    }
  }

  public String transport() {
    return RmaHost.transport(path);
  }

  /**
   * Writes new random bytes to the start of the target's region. A later {@link #get} verifies
   * them.
   *
   * @return the nanoseconds until they had all arrived
   */
  public long put(int blockBytes, int blocks) throws IOException {
    random.nextBytes(pattern);
    region.put(0, pattern);
    expected = checksum(blockBytes * blocks);
    long start = System.nanoTime();
    for (long at = 0; at < (long) blockBytes * blocks; at += blockBytes) {
      track(
          endpoint.putNonBlocking(
              host.memory().getAddress() + at, blockBytes, remote + at, key, null, params));
    }
    flush();
    return System.nanoTime() - start;
  }

  /**
   * Reads back what the last {@link #put} wrote, and verifies it.
   *
   * @return the nanoseconds until it had all arrived
   */
  public long get(int blockBytes, int blocks) throws IOException {
    // Otherwise a get that moved nothing would pass.
    region.put(0, new byte[blockBytes * blocks]);
    long start = System.nanoTime();
    for (long at = 0; at < (long) blockBytes * blocks; at += blockBytes) {
      track(
          endpoint.getNonBlocking(
              remote + at, key, host.memory().getAddress() + at, blockBytes, null, params));
    }
    flush();
    long took = System.nanoTime() - start;
    if (checksum(blockBytes * blocks) != expected) {
      throw new IOException(
          "One-sided UCX over %s read other bytes than it wrote.".formatted(path));
    }
    return took;
  }

  @Override
  public void close() throws IOException {
    // After a failure requests are still open, and closing their worker would abort the JVM.
    if (inFlight.isEmpty()) {
      key.close();
      await(endpoint.closeNonBlockingFlush());
      host.close();
    }
  }

  private void track(UcpRequest request) throws IOException {
    inFlight.add(request);
    awaitAllBut(IN_FLIGHT - 1);
  }

  private void flush() throws IOException {
    inFlight.add(endpoint.flushNonBlocking(null));
    awaitAllBut(0);
  }

  private void awaitAllBut(int left) throws IOException {
    while (inFlight.size() > left) {
      await(inFlight.element());
      inFlight.remove();
    }
  }

  private void await(UcpRequest request) throws IOException {
    long start = System.nanoTime();
    while (!request.isCompleted()) {
      if (!host.progress() && System.nanoTime() - start > DataPath.PATIENCE.toNanos()) {
        throw new IOException("One-sided UCX over %s got no answer.".formatted(path));
      }
    }
  }

  private long checksum(int bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(region.slice(0, bytes));
    return checksum.getValue();
  }

  private static ByteBuffer direct(String base64) {
    byte[] bytes = Base64.getDecoder().decode(base64);
    return ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
  }
}
