package io.millrace.tools.gain;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.millrace.config.Settings;
import io.millrace.log.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A table of the jobs that would gain, a line for each kind of the others, and the total. */
public final class EstimateText {
  private static final int MOST_WARNINGS = 10;

  private EstimateText() {}

  public static String of(List<Estimate> estimates) {
    List<Estimate> stock = those(estimates, each -> each.ranOn().isEmpty());
    List<Estimate> gaining = those(stock, each -> each.nothingToGain().isEmpty());
    List<String> remarks = new ArrayList<>();
    List<Estimate> rest = those(stock, each -> !each.nothingToGain().isEmpty());
    if (!rest.isEmpty()) {
      remarks.add("Too little shuffle and sort to gain time: " + listed(rest));
    }
    grouped(those(estimates, each -> !each.ranOn().isEmpty()), Estimate::ranOn)
        .forEach(
            (product, some) ->
                remarks.add("No estimate for what ran on %s: %s".formatted(product, listed(some))));
    if (gaining.stream().anyMatch(each -> each.gainFrom().containsKey(Source.LOSSES))) {
      remarks.add("Losses of executors are saved only with " + Settings.COPIES.key() + " on.");
    }
    remarks.addAll(warnings(estimates));
    return Stream.of(
            gaining.isEmpty() ? "" : table(gaining),
            remarks.stream().map(Text::oneLine).collect(joining("\n")),
            stock.isEmpty() ? "" : total(stock))
        .filter(part -> !part.isEmpty())
        .collect(joining("\n\n"));
  }

  private static String table(List<Estimate> gaining) {
    Table table =
        new Table(
            "job",
            "runs",
            "task time",
            "speed",
            "task time saved",
            "written",
            "bytes saved",
            "gain from",
            "");
    grouped(gaining, each -> List.of(each.job(), each.needs())).values().stream()
        .map(runs -> Map.entry(runs.get(0), Total.of(runs)))
        .sorted(Comparator.comparingDouble(job -> -job.getValue().likeliestSecondsSaved()))
        .forEach(job -> addRow(table, job.getKey(), job.getValue()));
    return table.toString();
  }

  private static void addRow(Table table, Estimate first, Total job) {
    table.add(
        job.applications() == 1 && !first.name().isBlank() && first.job().contains("*")
            ? first.name()
            : first.job(),
        Integer.toString(job.applications()),
        Units.time(job.taskSeconds()),
        job.speedUp().text(Units::ratio),
        job.taskSecondsSaved().text(Units::time),
        Units.bytes((double) job.shuffleBytes()),
        job.bytesSaved().text(Units::bytes),
        sources(job),
        first.needs().isEmpty() ? "" : "needs " + String.join(" and ", first.needs()));
  }

  private static String sources(Total total) {
    double all = total.likeliestSecondsSaved();
    return total.gainFrom().entrySet().stream()
        .filter(source -> source.getValue() >= all / 200)
        .sorted(Map.Entry.<Source, Double>comparingByValue().reversed())
        .map(source -> source.getKey() + " " + Units.percent(source.getValue() / all))
        .collect(joining(", "));
  }

  private static String listed(List<Estimate> some) {
    List<String> jobs = some.stream().map(Estimate::job).distinct().map(Table::shortened).toList();
    return "%s, of %s (%s)."
        .formatted(
            Text.count(some.size(), "application"),
            Units.time(Total.of(some).taskSeconds()) + " in tasks",
            Units.firstFew(jobs, 3));
  }

  private static List<String> warnings(List<Estimate> estimates) {
    List<String> all = new ArrayList<>();
    for (Estimate each : estimates) {
      each.warnings().forEach(warning -> all.add("warning: " + each.log() + ": " + warning));
    }
    if (all.size() > MOST_WARNINGS) {
      String more = "--json has all %d warnings.".formatted(all.size());
      return Stream.concat(all.stream().limit(MOST_WARNINGS), Stream.of(more)).toList();
    }
    return all;
  }

  private static String total(List<Estimate> stock) {
    Total all = Total.of(stock);
    List<String> savings = new ArrayList<>();
    if (all.taskSecondsSaved().high() > 0) {
      savings.add(all.taskSecondsSaved().text(Units::hours) + " task hours");
    }
    if (all.bytesSaved().high() > 0) {
      savings.add(all.bytesSaved().text(Units::bytes));
    }
    List<Estimate> old = those(stock, each -> !each.needs().isEmpty());
    List<String> needs = old.stream().flatMap(each -> each.needs().stream()).distinct().toList();
    String hours = Units.hours(all.taskSeconds());
    return "In all, %s on stock Spark took %s and shuffled %s.%s\nMillrace would save %s."
        .formatted(
            Text.count(stock.size(), "application"),
            hours + (hours.equals("1") ? " task hour" : " task hours"),
            Units.bytes((double) all.shuffleBytes()),
            old.isEmpty()
                ? ""
                : " For %d of them, Millrace needs %s first."
                    .formatted(old.size(), String.join(" or ", needs)),
            savings.isEmpty() ? "nothing" : String.join(", and ", savings));
  }

  private static List<Estimate> those(List<Estimate> all, Predicate<Estimate> test) {
    return all.stream().filter(test).toList();
  }

  private static <K> Map<K, List<Estimate>> grouped(List<Estimate> all, Function<Estimate, K> key) {
    return all.stream().collect(groupingBy(key, LinkedHashMap::new, toList()));
  }
}
