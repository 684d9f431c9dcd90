package io.millrace.bench.scenario;

import java.io.IOException;
import java.util.Locale;

/** Every scenario, in the order of a full run. docs/benchmarks.md describes them. */
public enum Scenario {
  WARM,
  LATENCY,
  COLD,
  UNCACHED,
  MANY_FILES,
  PARALLEL,
  RMA_GET,
  RMA_PUT,
  IDLE;

  public void run(Rig rig) throws IOException, InterruptedException {
    switch (this) {
      case WARM -> Throughput.warm(rig);
      case LATENCY -> Latency.run(rig);
      case COLD -> Cold.run(rig);
      case UNCACHED -> Uncached.run(rig);
      case MANY_FILES -> Throughput.manyFiles(rig);
      case PARALLEL -> Throughput.parallel(rig);
      case RMA_GET, RMA_PUT -> OneSided.run(rig, this);
      case IDLE -> Idle.run(rig);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
