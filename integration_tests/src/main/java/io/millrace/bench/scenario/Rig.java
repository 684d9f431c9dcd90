package io.millrace.bench.scenario;

import io.millrace.bench.path.DataPath;
import io.millrace.bench.path.PathName;
import io.millrace.bench.path.Shape;
import io.millrace.bench.path.Shuffle;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What scenarios run on: shuffle files, servers for each path, and the report. */
public final class Rig implements Closeable {
  /** Past this, the files may not stay in the page cache. */
  private static final long MAX_SHUFFLE_BYTES = 1 << 30;

  /** Makes one path's contestant. What it adds to the closer is closed after the comparison. */
  interface Entry {
    Contestant enter(DataPath path, Shuffle shuffle, Closer closer)
        throws IOException, InterruptedException;
  }

  final Options options;
  final List<DataPath> paths;
  final Report report;

  private final List<String> serveCommand;
  private final Path directory = Files.createTempDirectory("millrace-bench-");
  private final Closer closer = new Closer();
  private final Map<PathName, List<ServerProcess>> servers = new EnumMap<>(PathName.class);
  private final Set<Scenario> warmed = EnumSet.noneOf(Scenario.class);
  private int shuffles;
  private int processes;

  /** {@code serveCommand} is the main class and first arguments of a server. */
  public Rig(Options options, List<DataPath> paths, List<String> serveCommand, Report report)
      throws IOException {
    this.options = options;
    this.paths = paths;
    this.serveCommand = serveCommand;
    this.report = report;
    closer.add(this::deleteDirectory);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  Shape shape(int blockBytes) {
    return options.maps == null ? Shape.of(blockBytes) : Shape.of(blockBytes, options.maps);
  }

  Shape smallestShape() {
    return shape(Collections.min(options.sizes));
  }

  /**
   * Writes a shuffle, compares the paths on it, reports, and removes it as Spark's cleaner would.
   */
  void compare(Scenario scenario, Shape shape, Entry entry)
      throws IOException, InterruptedException {
    if (shape.bytes() > MAX_SHUFFLE_BYTES) {
      report.skip(
          scenario,
          shape.blockBytes(),
          "%d maps would take more than 1 GiB".formatted(shape.maps()));
      return;
    }
    Shuffle shuffle = Shuffle.write(directory, shuffles++, shape);
    try (Closer readers = new Closer()) {
      List<Contestant> contestants = new ArrayList<>();
      for (DataPath path : paths) {
        contestants.add(entry.enter(path, shuffle, readers));
      }
      // The first size of a scenario also has its code compiled.
      Duration warmUp = options.warmUp.multipliedBy(warmed.add(scenario) ? 4 : 1);
      report.add(scenario, shape.blockBytes(), Contestant.interleave(contestants, warmUp, options));
    }
    shuffle.delete();
    for (ServerProcess server : servers.values().stream().flatMap(List::stream).toList()) {
      server.forget(shuffle.id());
    }
  }

  /** A new reader, connected to this many of the path's servers. */
  DataPath.Reader connect(DataPath path, int peers, Closer owner)
      throws IOException, InterruptedException {
    List<String> addresses = new ArrayList<>();
    for (int peer = 0; peer < peers; peer++) {
      addresses.add(server(path.name(), peer).address());
    }
    DataPath.Reader reader = owner.add(path.open(addresses));
    reader.connect();
    return reader;
  }

  /** A server of the shuffle files. It starts on first use, and stays warm for later scenarios. */
  ServerProcess server(PathName path, int peer) throws IOException {
    List<ServerProcess> own = servers.computeIfAbsent(path, unused -> new ArrayList<>());
    while (own.size() <= peer) {
      own.add(start(path, List.of()));
    }
    return own.get(peer);
  }

  /** Starts a further server, which ends with the rig at the latest. */
  ServerProcess start(PathName path, List<String> extraArguments) throws IOException {
    List<String> arguments = new ArrayList<>(serveCommand);
    arguments.add("--path=" + path.name());
    arguments.add("--host=" + options.serverHost.getHostAddress());
    options.configuration().forEach((key, value) -> arguments.add("--conf=" + key + "=" + value));
    arguments.addAll(extraArguments);
    return closer.add(
        new ServerProcess(
            options.serverLauncher, arguments, directory.resolve(path + "-" + processes++)));
  }

  @Override
  public void close() {
    try {
      closer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void deleteDirectory() throws IOException {
    // Moved first: after a signal, the main thread may still be writing files.
    Path doomed = Files.move(directory, Path.of(directory + ".deleted"));
    try (Stream<Path> files = Files.list(doomed)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(doomed);
  }
}
