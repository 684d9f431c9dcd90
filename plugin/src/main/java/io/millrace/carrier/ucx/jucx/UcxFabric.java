package io.millrace.carrier.ucx.jucx;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.ucx.Dialer;
import io.millrace.carrier.ucx.Link;
import io.millrace.log.Loggers;
import io.millrace.loop.Poller;
import io.millrace.wire.Bytes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * The UCX workers of one loop.
 *
 * <p>UCX pairs endpoints by counting them for each remote worker, and one unanswered connect puts
 * the counts out of step, after which replies vanish. So a worker dials a server at most once: all
 * first connections share a worker, and a reconnection takes another.
 */
public final class UcxFabric implements Dialer, Poller {
  private static final Logger LOG = Loggers.of(UcxFabric.class);
  static final int MAX_WORKERS = 8;
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(3);

  private final UcxContext context;
  private final Sleeper sleeper;
  private final SharedMemoryWorkers neighbours;
  private final List<Worker> workers = new ArrayList<>();
  private final Queue<Runnable> events = new ArrayDeque<>();

  public UcxFabric(UcxContext context) throws IOException {
    this.context = context;
    this.sleeper = new Sleeper(MAX_WORKERS + SharedMemoryWorkers.MAX_WORKERS);
    SharedMemory shared = context.sharedMemory();
    this.neighbours =
        new SharedMemoryWorkers(
            shared == null ? context : shared.context(), events::add, context.timeout());
  }

  /** Opens the long-lived workers of a server. */
  public UcxPort openPort() throws IOException {
    // First, or UCX would warn that its variables for shared memory are unused.
    Worker door = openDoor();
    List<NativeSocket> others = NativeSocket.listening();
    Worker network = openWorker();
    if (!network.sockets().canBeListed()) {
      context.doWithoutProc();
    }
    Listeners listeners = Listeners.of(network.address(), others);
    if (door == null) {
      PortAddress address = new PortAddress(network.address(), Bytes.EMPTY, Bytes.EMPTY);
      return new UcxPort(network, listeners, address, greeter -> {});
    }
    Bytes neighbourhood = requireNonNull(context.sharedMemory()).neighbourhood();
    PortAddress address = new PortAddress(network.address(), door.address(), neighbourhood);
    return new UcxPort(network, listeners, address, greeter -> neighbours.listen(door, greeter));
  }

  @Override
  public Link connect(Bytes address, Link.Listener listener) throws IOException {
    PortAddress server = PortAddress.parse(address);
    SharedMemory shared = context.sharedMemory();
    if (shared != null && shared.claimDial(server)) {
      try {
        return neighbours.dial(server.shared(), listener, () -> dial(server.network(), listener));
      } catch (IOException e) {
        SharedMemory.giveUp(e);
      }
    }
    return dial(server.network(), listener);
  }

  private Link dial(Bytes address, Link.Listener listener) throws IOException {
    for (Worker worker : workers) {
      if (worker.claimDial(address)) {
        return worker.dial(address, listener);
      }
    }
    if (workers.size() >= MAX_WORKERS - 1) {
      // One early, so that there is room next time. One without links is closing, or never will.
      workers.stream().filter(Worker::hasLinks).findFirst().ifPresent(Worker::retire);
    }
    if (workers.size() == MAX_WORKERS) {
      throw new IOException(
          "all %d UCX workers are in use, until the oldest has drained".formatted(MAX_WORKERS));
    }
    Worker fresh = openWorker();
    fresh.claimDial(address);
    return fresh.dial(address, listener);
  }

  @Override
  public boolean progress() {
    boolean worked = progress(workers);
    worked |= progress(neighbours.workers());
    for (Runnable event = events.poll(); event != null; event = events.poll()) {
      worked = true;
      event.run();
    }
    if (worked) {
      sleeper.noteProgress();
    }
    workers.removeIf(Worker::closeIfUnused);
    neighbours.tidy();
    return worked;
  }

  @Override
  public void await(long nanos) {
    if (events.isEmpty()) {
      sleeper.sleep(all(), nanos);
    }
  }

  @Override
  public void wake() {
    sleeper.wake();
  }

  /** Closes endpoints, drains them, then closes workers: one with open requests would abort. */
  @Override
  public void close() {
    workers.forEach(Worker::shutDown);
    neighbours.shutDown();
    long start = System.nanoTime();
    while (isBusy() && System.nanoTime() - start < DRAIN_LIMIT.toNanos()) {
      if (!progress() && isBusy()) {
        await(TimeUnit.MILLISECONDS.toNanos(1));
      }
    }
    if (isBusy()) {
      LOG.warn("UCX did not finish its requests; its memory stays in use until the process ends.");
    }
    sleeper.close();
  }

  private static boolean progress(List<Worker> some) {
    boolean worked = false;
    for (Worker worker : some) {
      worked |= worker.progress();
    }
    return worked;
  }

  private boolean isBusy() {
    return !all().isEmpty() || !events.isEmpty();
  }

  private List<Worker> all() {
    return neighbours.workers().isEmpty()
        ? workers
        : Stream.concat(workers.stream(), neighbours.workers().stream()).toList();
  }

  private @Nullable Worker openDoor() {
    try {
      return context.sharedMemory() == null ? null : neighbours.openDoor();
    } catch (IOException e) {
      SharedMemory.giveUp(e);
      return null;
    }
  }

  private Worker openWorker() throws IOException {
    Worker worker = new Worker(context, events::add);
    workers.add(worker);
    return worker;
  }
}
