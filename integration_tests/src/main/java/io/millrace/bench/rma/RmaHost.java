package io.millrace.bench.rma;

import io.millrace.bench.path.PathName;
import io.millrace.carrier.ucx.jucx.UcxLibrary;
import io.millrace.carrier.ucx.jucx.UcxOptions;
import io.millrace.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpMemMapParams;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** What either side of one-sided UCX needs: a worker and a region of registered memory. */
record RmaHost(UcpContext context, UcpWorker worker, UcpMemory memory, ByteBuffer region) {

  static RmaHost open(
      PathName path, Map<String, String> configuration, InetAddress local, int bytes)
      throws IOException {
    Settings settings = path.settings(configuration, local);
    UcxLibrary.load(settings.get(Settings.HOME));
    UcpContext context =
        new UcpContext(
            (path == PathName.UCX_SHM
                    ? UcxOptions.sharedMemory()
                    : UcxOptions.network(settings.get(Settings.DEVICES)))
                .requestRmaFeature()
                .setConfig("TLS", transport(path)));
    // Shared memory can only map a region that UCX has allocated.
    UcpMemory memory = context.memoryMap(new UcpMemMapParams().allocate().setLength(bytes));
    return new RmaHost(
        context,
        context.newWorker(new UcpWorkerParams()),
        memory,
        UcxUtils.getByteBufferView(memory.getAddress(), bytes));
  }

  /** The one transport that UCX is allowed, so that it cannot choose another. */
  static String transport(PathName path) {
    return path == PathName.UCX_SHM ? "sm" : "tcp";
  }

  /** Whether anything happened. */
  boolean progress() throws IOException {
    try {
      return worker.progress() > 0;
    } catch (Exception e) {
      throw new IOException("One-sided UCX failed: " + e, e);
    }
  }

  void close() {
    worker.close();
    memory.deregister();
    context.close();
  }
}
