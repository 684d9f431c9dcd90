package io.millrace.tools.scenario;

import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shuffle;
import io.millrace.tools.path.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** The time to fetch and verify one small block, with nothing else under way. */
final class Latency implements Contestant.Trial {
  private final DataPath.Reader reader;
  private final Shuffle shuffle;
  private long turn;

  private Latency(DataPath.Reader reader, Shuffle shuffle) {
    this.reader = reader;
    this.shuffle = shuffle;
  }

  static void run(Rig rig) throws IOException, InterruptedException {
    rig.compare(
        Scenario.LATENCY,
        rig.smallestShape(),
        (path, shuffle, closer) -> {
          DataPath.Reader reader = rig.connect(path, 1, closer);
          return new Contestant(path.name(), reader.transport(), new Latency(reader, shuffle));
        });
  }

  @Override
  public List<Measure.Value> run(Duration duration) throws IOException, InterruptedException {
    Histogram nanos = new Histogram(3);
    long deadline = System.nanoTime() + duration.toNanos();
    do {
      Task task = shuffle.block(turn++);
      long start = System.nanoTime();
      task.run(reader);
      nanos.recordValue(System.nanoTime() - start);
    } while (System.nanoTime() - deadline < 0);
    return IntStream.of(50, 90, 99)
        .mapToObj(p -> Measure.time("p" + p, nanos.getValueAtPercentile(p)))
        .toList();
  }
}
