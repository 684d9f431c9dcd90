package io.millrace.tools.scenario;

import static java.util.Objects.requireNonNullElse;

import io.millrace.config.Settings;
import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shape;
import io.millrace.tools.path.Shuffle;
import io.millrace.tools.path.Task;
import io.millrace.tools.servers.Closer;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** Verified bytes a second, while each reading thread runs one reduce task after another. */
final class Throughput implements Contestant.Trial {
  private final DataPath.Reader reader;
  private final Shuffle shuffle;
  private final int readers;
  private final ExecutorService threads;
  private final AtomicLong turn = new AtomicLong();

  private Throughput(DataPath.Reader reader, Shuffle shuffle, int readers, Closer closer) {
    this.reader = reader;
    this.shuffle = shuffle;
    this.readers = readers;
    this.threads = Executors.newFixedThreadPool(readers);
    closer.add(threads::shutdownNow);
  }

  static void warm(Rig rig) throws IOException, InterruptedException {
    bySize(rig, Scenario.WARM, rig::shape, 1, 1);
  }

  static void manyFiles(Rig rig) throws IOException, InterruptedException {
    int maps =
        4 * Settings.of(rig.options.host.configuration()).get(Settings.MAX_OPEN_FILES).intValue();
    bySize(rig, Scenario.MANY_FILES, size -> Shape.of(size, maps), 1, 1);
  }

  static void parallel(Rig rig) throws IOException, InterruptedException {
    int peers = requireNonNullElse(rig.options.peers, rig.servers.count());
    bySize(rig, Scenario.PARALLEL, rig::shape, rig.options.readers, peers);
  }

  private static void bySize(
      Rig rig, Scenario scenario, IntFunction<Shape> shapes, int readers, int peers)
      throws IOException, InterruptedException {
    for (int size : rig.options.sizes) {
      rig.compare(
          scenario,
          shapes.apply(size),
          (path, shuffle, closer) -> {
            DataPath.Reader reader = rig.connect(path, peers, closer);
            return new Contestant(
                path.name(), reader.transport(), new Throughput(reader, shuffle, readers, closer));
          });
    }
  }

  @Override
  public List<Measure.Value> run(Duration duration) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Callable<Long> work = () -> readUntil(start + duration.toNanos());
    long bytes = 0;
    try {
      for (Future<Long> done : threads.invokeAll(Collections.nCopies(readers, work))) {
        bytes += done.get();
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new IllegalStateException(e);
    }
    return List.of(Measure.throughput(bytes, System.nanoTime() - start));
  }

  private long readUntil(long deadline) throws IOException, InterruptedException {
    long bytes = 0;
    do {
      Task task = shuffle.task(turn.getAndIncrement());
      task.run(reader);
      bytes += task.bytes();
    } while (System.nanoTime() - deadline < 0);
    return bytes;
  }
}
