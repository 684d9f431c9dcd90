package io.millrace.tools.scenario;

import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shuffle;
import io.millrace.tools.path.Task;
import io.millrace.tools.servers.ServerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Verified bytes a second, from files that are in neither the page cache nor Millrace's. */
record Uncached(DataPath.Reader reader, ServerProcess server, Shuffle shuffle)
    implements Contestant.Trial {
  /** Drops the pages of these files alone, and needs no privilege. Only clean pages can go. */
  private static final String EVICT =
      "sync \"$@\" && for file; do dd if=\"$file\" iflag=nocache count=0 status=none || exit; done";

  /** Without a sample's first pass, which follows another path's turn and can be slower. */
  private static final Measure LATER_PASSES = new Measure("later-passes", Measure.Unit.MB_PER_S);

  static void run(Rig rig) throws IOException, InterruptedException {
    for (int size : rig.options.sizes) {
      rig.compare(
          Scenario.UNCACHED,
          rig.shape(size),
          (path, shuffle, closer) -> {
            DataPath.Reader reader = rig.connect(path, 1, closer);
            Uncached trial = new Uncached(reader, rig.ownServers().process(path, 0), shuffle);
            return new Contestant(path.name(), reader.transport(), trial);
          });
    }
  }

  @Override
  public List<Measure.Value> run(Duration duration) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + duration.toNanos();
    long first = pass();
    long later = 0;
    int laterPasses = 0;
    do {
      later += pass();
      laterPasses++;
    } while (System.nanoTime() - deadline < 0);
    long bytes = shuffle.tasks().stream().mapToLong(Task::bytes).sum();
    return List.of(
        Measure.throughput(bytes * (1 + laterPasses), first + later),
        new Measure.Value(LATER_PASSES, Measure.throughput(bytes * laterPasses, later).amount()));
  }

  /** Evicts the whole shuffle, reads it once, and returns the nanoseconds of the reading. */
  private long pass() throws IOException, InterruptedException {
    evict();
    long start = System.nanoTime();
    for (Task task : shuffle.tasks()) {
      task.run(reader);
    }
    return System.nanoTime() - start;
  }

  private void evict() throws IOException, InterruptedException {
    server.forget(shuffle.id());
    List<String> command = new ArrayList<>(List.of("sh", "-c", EVICT, "evict"));
    shuffle.files().forEach(file -> command.add(file.toString()));
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IOException("Could not drop the shuffle's files from the page cache.");
    }
  }
}
