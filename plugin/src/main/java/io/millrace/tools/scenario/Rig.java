package io.millrace.tools.scenario;

import io.millrace.tools.options.Console;
import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shape;
import io.millrace.tools.path.Shuffle;
import io.millrace.tools.servers.Closer;
import io.millrace.tools.servers.OwnServers;
import io.millrace.tools.servers.Servers;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What scenarios run on: the paths, their servers, and the report. */
public final class Rig {
  /** Past this, the files may not stay in the page cache. */
  private static final long MAX_SHUFFLE_BYTES = 1 << 30;

  /** Makes one path's contestant. What it adds to the closer is closed after the comparison. */
  interface Entry {
    Contestant enter(DataPath path, Shuffle shuffle, Closer closer)
        throws IOException, InterruptedException;
  }

  /** Sizes that are alike in these run the same code. */
  private record Code(Scenario scenario, boolean sendsFiles) {
    Code(Scenario scenario, int size) {
      this(scenario, size >= Limits.FILE_SLICE_BYTES);
    }
  }

  final Options options;
  final List<DataPath> paths;
  final Servers servers;
  final ResultWriter report;

  private final Set<Code> warmed = new HashSet<>();

  public Rig(Options options, List<DataPath> paths, Servers servers, ResultWriter report) {
    this.options = options;
    this.paths = paths;
    this.servers = servers;
    this.report = report;
  }

  public void run(List<Scenario> scenarios) throws IOException, InterruptedException {
    for (Scenario scenario : scenarios) {
      scenario.steps().run(this);
    }
  }

  /** Only for a scenario that {@link Scenario#needsOwnServers}. */
  public OwnServers ownServers() {
    return (OwnServers) servers;
  }

  /** Samples the contestants, and reports their figures. */
  public void measure(
      String scenario, int blockBytes, List<Contestant> contestants, Duration warmUp)
      throws IOException, InterruptedException {
    Duration each = warmUp.plus(options.duration.multipliedBy(options.repetitions));
    announce("%s, %d bytes".formatted(scenario, blockBytes), each.multipliedBy(contestants.size()));
    report.add(scenario, blockBytes, Contestant.interleave(contestants, warmUp, options));
  }

  public void skip(String scenario, int blockBytes, String why) {
    report.skip(scenario, blockBytes, why);
  }

  static void announce(String work, Duration time) {
    Console.say("  measuring %s (about %d s)".formatted(work, Math.max(1, time.toSeconds())));
  }

  Shape shape(int blockBytes) {
    return options.maps == null ? Shape.of(blockBytes) : Shape.of(blockBytes, options.maps);
  }

  Shape smallestShape() {
    return shape(Collections.min(options.sizes));
  }

  /** Measures all paths on a shuffle of their own. */
  void compare(Scenario scenario, Shape shape, Entry entry)
      throws IOException, InterruptedException {
    if (shape.bytes() > MAX_SHUFFLE_BYTES) {
      skip(
          scenario.name(),
          shape.blockBytes(),
          "%d maps would take more than 1 GiB".formatted(shape.maps()));
      return;
    }
    Shuffle shuffle = servers.provide(shape);
    try (Closer readers = new Closer()) {
      List<Contestant> contestants = new ArrayList<>();
      for (DataPath path : paths) {
        contestants.add(entry.enter(path, shuffle, readers));
      }
      // The first size to run some code also has it compiled.
      Code code = new Code(scenario, shape.blockBytes());
      Duration warmUp = options.warmUp.multipliedBy(warmed.add(code) ? 4 : 1);
      measure(scenario.name(), shape.blockBytes(), contestants, warmUp);
    }
    servers.remove(shuffle);
  }

  /** A new reader, connected to this many of the path's servers. */
  DataPath.Reader connect(DataPath path, int peers, Closer owner)
      throws IOException, InterruptedException {
    List<String> addresses = new ArrayList<>();
    for (int peer = 0; peer < peers; peer++) {
      addresses.add(servers.address(path, peer));
    }
    DataPath.Reader reader = owner.add(path.open(addresses));
    reader.connect();
    return reader;
  }
}
