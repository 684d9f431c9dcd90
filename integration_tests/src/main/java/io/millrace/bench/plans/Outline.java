package io.millrace.bench.plans;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.DoubleStream;

/**
 * A final plan. A part's name says which tables lie beneath it, and its place among those of the
 * same name. Unlike Spark's ids, that does not depend on which stage ended first.
 *
 * @param joins each join's strategy
 * @param stages each stage's tasks, at every place where the plan reads it
 * @param distinctStages the stages, counting a reused one once
 * @param parallelStages those of them with more than one task
 */
public record Outline(
    Map<String, String> joins,
    Map<String, Integer> stages,
    int distinctStages,
    int parallelStages) {

  /** Where it has another join or stage than stock Spark's, or tasks not within a quarter. */
  List<String> differences(Outline stock) {
    List<String> found = differences(stock.joins, joins, Objects::equals);
    found.addAll(differences(stock.stages, stages, (its, ours) -> 4 * Math.abs(ours - its) <= its));
    return found;
  }

  /** Its tasks over stock Spark's, for each stage that both have. */
  DoubleStream taskRatios(Outline stock) {
    return stages.keySet().stream()
        .filter(name -> stock.stages.getOrDefault(name, 0) > 0)
        .mapToDouble(name -> (double) stages.get(name) / stock.stages.get(name));
  }

  private static <T> List<String> differences(
      Map<String, T> stock, Map<String, T> ours, BiPredicate<T, T> agree) {
    Set<String> names = new LinkedHashSet<>(stock.keySet());
    names.addAll(ours.keySet());
    List<String> found = new ArrayList<>();
    for (String name : names) {
      T its = stock.get(name);
      T our = ours.get(name);
      if (its == null || our == null || !agree.test(its, our)) {
        found.add(
            "%s: stock %s, Millrace %s"
                .formatted(name, Objects.toString(its, "none"), Objects.toString(our, "none")));
      }
    }
    return found;
  }
}
