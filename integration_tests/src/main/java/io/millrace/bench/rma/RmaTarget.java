package io.millrace.bench.rma;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.bench.path.PathName;
import io.millrace.tools.path.DataPath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Map;

/** Offers a region of memory to an {@link RmaInitiator}. Over TCP it has to drive UCX for that. */
public final class RmaTarget implements DataPath.Server {
  private final RmaHost host;
  private final String address;
  private final Thread driver = new Thread(this::drive, "rma-target");
  private volatile boolean closed;

  public RmaTarget(PathName path, Map<String, String> configuration, InetAddress local, int bytes)
      throws IOException {
    host = RmaHost.open(path, configuration, local, bytes);
    address =
        String.join(
            " ",
            text(host.worker().getAddress()),
            text(host.memory().getRemoteKeyBuffer()),
            Long.toString(host.memory().getAddress()));
    driver.start();
  }

  /** The worker's address, the region's key and the region's address. */
  @Override
  public String address() {
    return address;
  }

  @Override
  public void close() {
    closed = true;
    host.worker().signal();
    try {
      driver.join();
      host.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void drive() {
    try {
      while (!closed) {
        if (!host.progress()) {
          host.worker().waitForEvents();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(ByteBuffer bytes) {
    return US_ASCII.decode(Base64.getEncoder().encode(bytes)).toString();
  }
}
