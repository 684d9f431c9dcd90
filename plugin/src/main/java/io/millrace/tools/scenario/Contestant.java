package io.millrace.tools.scenario;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One path's part in a comparison. */
public record Contestant(String path, String transport, Trial trial) {

  public interface Trial {
    /** Works for at least this long, and gives one sample of each measure. */
    List<Measure.Value> run(Duration duration) throws IOException, InterruptedException;
  }

  /**
   * Warms all up, then samples them in rounds. Each round starts with the next contestant, so that
   * neither drift nor a place in the order favours one.
   */
  static List<Figure> interleave(List<Contestant> contestants, Duration warmUp, Options options)
      throws IOException, InterruptedException {
    // Twice, because code that the paths share is compiled anew when it meets a further path.
    for (int round = 0; round < 2; round++) {
      for (Contestant contestant : contestants) {
        contestant.trial.run(warmUp.dividedBy(2));
      }
    }
    Map<Measure, Map<Contestant, List<Double>>> samples = new LinkedHashMap<>();
    for (int round = 0; round < options.repetitions; round++) {
      for (int turn = 0; turn < contestants.size(); turn++) {
        Contestant contestant = contestants.get((round + turn) % contestants.size());
        for (Measure.Value value : contestant.trial.run(options.duration)) {
          samples
              .computeIfAbsent(value.measure(), unused -> new LinkedHashMap<>())
              .computeIfAbsent(contestant, unused -> new ArrayList<>())
              .add(value.amount());
        }
      }
    }
    List<Figure> figures = new ArrayList<>();
    samples.forEach(
        (measure, all) ->
            all.forEach((by, own) -> figures.add(new Figure(measure, by.path, by.transport, own))));
    return figures;
  }
}
