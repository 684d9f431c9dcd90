package io.millrace.tools.scenario;

import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shuffle;
import io.millrace.tools.path.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * The steps from no reader to its first byte. The JVMs are warm; the reader and the file are new.
 */
final class Cold implements Contestant.Trial {
  private final DataPath path;
  private final String server;
  private final Shuffle shuffle;
  private long turn;

  private Cold(DataPath path, String server, Shuffle shuffle) {
    this.path = path;
    this.server = server;
    this.shuffle = shuffle;
  }

  static void run(Rig rig) throws IOException, InterruptedException {
    rig.compare(
        Scenario.COLD,
        rig.smallestShape(),
        (path, shuffle, closer) ->
            new Contestant(
                path.name(),
                rig.connect(path, 1, closer).transport(),
                new Cold(path, rig.servers.address(path, 0), shuffle)));
  }

  /** A sample is one start, whatever the duration. */
  @Override
  public List<Measure.Value> run(Duration unused) throws IOException, InterruptedException {
    Task task = shuffle.block(turn++);
    long start = System.nanoTime();
    try (DataPath.Reader reader = path.open(List.of(server))) {
      long started = System.nanoTime();
      reader.connect();
      long connected = System.nanoTime();
      long firstByte = task.run(reader);
      return List.of(
          Measure.time("start", started - start),
          Measure.time("connect", connected - started),
          Measure.time("first-byte", firstByte - connected),
          Measure.time("connect-to-first-byte", firstByte - started));
    }
  }
}
