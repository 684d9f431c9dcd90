package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Port;
import io.millrace.wire.Bytes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * One loop's workers on shared memory. All senders to a worker share its queue, and one that dies
 * in mid-send jams it. So each end of each link has a worker of its own. A server publishes only a
 * door: a worker that takes one short message from each reader.
 */
final class SharedMemoryWorkers {
  static final int MAX_WORKERS = 64;

  /** UCX never ends what waits for room in a dead peer's queue. */
  private static final Duration DRAIN_LIMIT = Duration.ofMillis(500);

  private record Timer(long due, Runnable task) {}

  private final UcxContext context;
  private final Executor events;
  private final Duration timeout;
  private final List<Worker> workers = new ArrayList<>();
  private final Queue<Timer> timers = new PriorityQueue<>(Comparator.comparingLong(Timer::due));
  private int abandoned;
  private boolean stopped;

  SharedMemoryWorkers(UcxContext context, Executor events, Duration timeout) {
    this.context = context;
    this.events = events;
    this.timeout = timeout;
  }

  List<Worker> workers() {
    return workers;
  }

  Worker openDoor() throws IOException {
    return openWorker();
  }

  /** Gives each reader that knocks a worker, and passes its first message to the greeter. */
  void listen(Worker door, Port.Greeter greeter) {
    door.listen((header, body, back) -> {});
    door.on(Signal.ADDRESS, reader -> admit(reader, greeter));
  }

  Link dial(Bytes door, Link.Listener listener, SharedMemoryDial.Attempt network)
      throws IOException {
    SharedMemoryDial knock = new SharedMemoryDial(openWorker(), door, listener, network);
    after(timeout.dividedBy(2), knock::giveUp);
    return knock;
  }

  /** After each progress: runs the timers, and lets go of workers that have no more use. */
  void tidy() {
    while (!timers.isEmpty() && System.nanoTime() - timers.element().due() >= 0) {
      events.execute(timers.remove().task());
    }
    workers.removeIf(worker -> worker.closeIfUnused() || abandonIfStuck(worker));
  }

  void shutDown() {
    stopped = true;
    timers.clear();
    workers.forEach(Worker::shutDown);
  }

  private void admit(Bytes reader, Port.Greeter greeter) {
    try {
      after(timeout, new SharedMemoryAccept(openWorker(), reader, greeter)::closeIfUnclaimed);
    } catch (IOException e) {
      SharedMemory.giveUp(e);
    }
  }

  /** Bytes reach a window only while its worker progresses, so its windows are safe to reuse. */
  private boolean abandonIfStuck(Worker worker) {
    boolean stuck = worker.hasDrainedFor(DRAIN_LIMIT);
    if (stuck) {
      abandoned++;
      worker.abandon();
    }
    return stuck;
  }

  private Worker openWorker() throws IOException {
    if (stopped || workers.size() + abandoned >= MAX_WORKERS) {
      throw new IOException("there is no room for more than %d workers.".formatted(MAX_WORKERS));
    }
    Worker worker = new Worker(context, events);
    workers.add(worker);
    return worker;
  }

  private void after(Duration delay, Runnable task) {
    timers.add(new Timer(System.nanoTime() + delay.toNanos(), task));
  }
}
