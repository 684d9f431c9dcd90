package io.millrace.carrier.ucx.jucx;

import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.memory.Arena;
import io.millrace.memory.Window;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpRequestParams;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants;
import org.slf4j.Logger;

/** UCX, set up for one transport: its context, and the arena registered with it. */
public final class UcxContext {
  private static final Logger LOG = Loggers.of(UcxContext.class);

  private final String version;
  private final Settings settings;
  private final List<String> devices;
  private final UcpContext context;
  private final UcpMemory memory;
  private final UcpRequestParams requestParams;
  private final @Nullable SharedMemory sharedMemory;
  private final AtomicInteger workers = new AtomicInteger();

  /** Contexts that UCX never let go of. It may still write to their arenas. */
  private static final Queue<UcxContext> ABANDONED = new ConcurrentLinkedQueue<>();

  /**
   * Loads UCX and registers the arena.
   *
   * @throws IOException naming the cause and the cure
   */
  public UcxContext(Settings settings, InetAddress host, boolean mayUseTcp, Arena arena)
      throws IOException {
    this(
        UcxLibrary.load(settings.get(Settings.HOME)),
        settings,
        host,
        Devices.choose(settings, host, mayUseTcp),
        arena);
  }

  /** With no devices, it is the context for shared memory. */
  private UcxContext(
      String version, Settings settings, InetAddress host, List<String> devices, Arena arena)
      throws IOException {
    this.version = version;
    this.settings = settings;
    this.devices = devices;
    try {
      context =
          new UcpContext(
              sharesMemory() ? UcxOptions.sharedMemory() : UcxOptions.network(devices, host));
    } catch (UcxException e) {
      throw new IOException(
          "UCX %s could not start on %s (%s). Check %s."
              .formatted(
                  version,
                  medium(),
                  e.getMessage(),
                  sharesMemory() ? "/dev/shm" : Settings.DEVICES.key()),
          e);
    } catch (LinkageError e) {
      throw UcxLibrary.withoutBinding(e);
    }
    try {
      memory = context.registerMemory(arena.memory());
    } catch (UcxException e) {
      context.close();
      throw new IOException(
          "UCX could not register %d MiB (%s). Raise the locked-memory limit (ulimit -l), or lower %s."
              .formatted(arena.memory().capacity() >> 20, e.getMessage(), Settings.MEMORY.key()),
          e);
    }
    // Without the type UCX 1.13 aborts, and without the handle 1.18 crashes when a peer dies.
    requestParams =
        new UcpRequestParams()
            .setMemoryType(UcsConstants.MEMORY_TYPE.UCS_MEMORY_TYPE_HOST)
            .setMemoryHandle(memory);
    sharedMemory =
        settings.get(Settings.SHARED_MEMORY) && !sharesMemory()
            ? openSharedMemory(host, arena)
            : null;
  }

  /** Frees the context, unless a worker is still open: then a leak is better than a crash. */
  public void close() {
    if (sharedMemory != null) {
      sharedMemory.context().close();
    }
    if (workers.get() > 0) {
      ABANDONED.add(this);
      return;
    }
    memory.deregister();
    context.close();
  }

  UcpWorker openWorker() throws IOException {
    try {
      Supplier<UcpWorker> opener = () -> context.newWorker(new UcpWorkerParams());
      UcpWorker worker = sharesMemory() ? opener.get() : WorkerPorts.open(settings, opener);
      workers.incrementAndGet();
      return worker;
    } catch (UcxException e) {
      throw new IOException(
          "UCX could not listen on %s (%s). %s".formatted(medium(), e.getMessage(), workerCure()),
          e);
    }
  }

  void closeWorker(UcpWorker worker) {
    worker.close();
    workers.decrementAndGet();
  }

  /** Refuses to, unless the user has left UCX as the only path. */
  void doWithoutProc() throws IOException {
    String risk =
        "/proc/self/fdinfo does not list UCX's sockets, so a connection that closes in"
            + " mid-transfer could crash its peer. Mount /proc, or leave this sandbox.";
    if (settings.get(Settings.FALLBACK_ENABLED)) {
      throw new IOException(risk);
    }
    LOG.warn(risk);
  }

  Digest digest() {
    return UcxOptions.digest(version);
  }

  /** Null unless it is turned on, and could be set up. */
  @Nullable SharedMemory sharedMemory() {
    return sharedMemory;
  }

  Duration timeout() {
    return settings.get(Settings.TIMEOUT);
  }

  private boolean sharesMemory() {
    return devices.isEmpty();
  }

  long addressOf(Window window) {
    return memory.getAddress() + window.offset();
  }

  UcpRequestParams requestParams() {
    return requestParams;
  }

  private @Nullable SharedMemory openSharedMemory(InetAddress host, Arena arena) {
    try {
      Bytes neighbourhood = SharedMemory.findNeighbourhood();
      return new SharedMemory(
          new UcxContext(version, settings, host, List.of(), arena), neighbourhood);
    } catch (IOException e) {
      SharedMemory.giveUp(e);
      return null;
    }
  }

  private String medium() {
    return sharesMemory() ? "shared memory" : "the devices " + devices;
  }

  private String workerCure() {
    return "Check the limit on open files (ulimit -n)"
        + (sharesMemory() ? " and the size of /dev/shm." : ".");
  }
}
