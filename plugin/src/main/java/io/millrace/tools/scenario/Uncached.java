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

  /** Reads the whole shuffle once for each eviction. */
  @Override
  public List<Measure.Value> run(Duration duration) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + duration.toNanos();
    long bytes = 0;
    long nanos = 0;
    do {
      evict();
      long start = System.nanoTime();
      for (Task task : shuffle.tasks()) {
        task.run(reader);
        bytes += task.bytes();
      }
      nanos += System.nanoTime() - start;
    } while (System.nanoTime() - deadline < 0);
    return List.of(Measure.throughput(bytes, nanos));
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
