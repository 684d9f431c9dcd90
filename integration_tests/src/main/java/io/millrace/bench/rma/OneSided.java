package io.millrace.bench.rma;

import io.millrace.bench.path.PathName;
import io.millrace.tools.scenario.Contestant;
import io.millrace.tools.scenario.Measure;
import io.millrace.tools.scenario.Options;
import io.millrace.tools.scenario.Rig;
import io.millrace.tools.scenario.Scenario;
import io.millrace.tools.servers.Closer;
import io.millrace.tools.servers.ServerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Raw one-sided UCX between two regions of memory: what the wire gives with no file or protocol.
 */
public record OneSided(boolean timesPut, RmaInitiator initiator, int blockBytes, int blocks)
    implements Contestant.Trial {
  private static final int REGION_BYTES = 16 << 20;
  private static final int MAX_BLOCKS = 4096;

  /** The scenario rma-put or rma-get, on those of the paths that are UCX's. */
  public static Scenario scenario(boolean timesPut, Options options, List<PathName> paths) {
    List<PathName> ucx = paths.stream().filter(PathName::isUcxAlone).toList();
    String name = timesPut ? "rma-put" : "rma-get";
    return new Scenario(name, true, rig -> run(rig, name, timesPut, options, ucx));
  }

  private static void run(
      Rig rig, String name, boolean timesPut, Options options, List<PathName> paths)
      throws IOException, InterruptedException {
    int bytes = Math.max(REGION_BYTES, Collections.max(options.sizes));
    try (Closer closer = new Closer()) {
      List<RmaInitiator> initiators = new ArrayList<>();
      for (PathName path : paths) {
        ServerProcess target =
            closer.add(rig.ownServers().start(path.toString(), List.of("--rma-bytes=" + bytes)));
        initiators.add(
            closer.add(
                new RmaInitiator(
                    path,
                    options.host.configuration(),
                    options.host.address(),
                    bytes,
                    target.address())));
      }
      for (int size : options.sizes) {
        if (paths.isEmpty()) {
          rig.skip(name, size, "Netty has no one-sided operations");
          continue;
        }
        List<Contestant> contestants = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
          RmaInitiator initiator = initiators.get(i);
          OneSided trial =
              new OneSided(timesPut, initiator, size, Math.min(bytes / size, MAX_BLOCKS));
          contestants.add(new Contestant(paths.get(i).toString(), initiator.transport(), trial));
        }
        rig.measure(name, size, contestants, options.warmUp);
      }
    }
  }

  /**
   * Each pass writes new bytes and reads them back, which verifies both. One of the two is timed.
   */
  @Override
  public List<Measure.Value> run(Duration duration) throws IOException {
    long deadline = System.nanoTime() + duration.toNanos();
    long bytes = 0;
    long nanos = 0;
    do {
      long put = initiator.put(blockBytes, blocks);
      long get = initiator.get(blockBytes, blocks);
      nanos += timesPut ? put : get;
      bytes += (long) blockBytes * blocks;
    } while (System.nanoTime() - deadline < 0);
    return List.of(Measure.throughput(bytes, nanos));
  }
}
