package io.millrace.bench.scenario;

import io.millrace.bench.path.PathName;
import io.millrace.bench.path.RmaInitiator;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Raw one-sided UCX between two regions of memory: what the wire gives with no file or protocol.
 */
record OneSided(Scenario scenario, RmaInitiator initiator, int blockBytes, int blocks)
    implements Contestant.Trial {
  private static final int REGION_BYTES = 16 << 20;
  private static final int MAX_BLOCKS = 4096;

  static void run(Rig rig, Scenario scenario) throws IOException, InterruptedException {
    Options options = rig.options;
    List<PathName> paths = options.paths().stream().filter(path -> path != PathName.NETTY).toList();
    int bytes = Math.max(REGION_BYTES, Collections.max(options.sizes));
    try (Closer closer = new Closer()) {
      List<RmaInitiator> initiators = new ArrayList<>();
      for (PathName path : paths) {
        ServerProcess target = closer.add(rig.start(path, List.of("--rma-bytes=" + bytes)));
        initiators.add(
            closer.add(
                new RmaInitiator(
                    path, options.configuration(), options.host(), bytes, target.address())));
      }
      for (int size : options.sizes) {
        if (paths.isEmpty()) {
          rig.report.skip(scenario, size, "Netty has no one-sided operations");
        }
        List<Contestant> contestants = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
          RmaInitiator initiator = initiators.get(i);
          OneSided trial =
              new OneSided(scenario, initiator, size, Math.min(bytes / size, MAX_BLOCKS));
          contestants.add(new Contestant(paths.get(i), initiator.transport(), trial));
        }
        rig.report.add(scenario, size, Contestant.interleave(contestants, options.warmUp, options));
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
      nanos += scenario == Scenario.RMA_PUT ? put : get;
      bytes += (long) blockBytes * blocks;
    } while (System.nanoTime() - deadline < 0);
    return List.of(Measure.throughput(bytes, nanos));
  }
}
