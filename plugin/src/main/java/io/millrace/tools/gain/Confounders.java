package io.millrace.tools.gain;

import io.millrace.config.Settings;
import io.millrace.rules.Manager;
import io.millrace.rules.SqlExtensions;
import io.millrace.tools.logs.Application;
import io.millrace.tools.logs.Quantity;
import io.millrace.tools.logs.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What two runs differ in besides their shuffle, and so makes their comparison unfair. */
final class Confounders {
  private static final int MOST_LISTED = 10;

  /** These differ between any two runs, or come with installing Millrace. */
  private static final Pattern INCIDENTAL =
      Pattern.compile(
          "spark\\.(app\\..*|driver\\.(host|port|bindAddress|appUIAddress)|eventLog\\..*|ui\\..*"
              + "|(repl\\.local\\.|yarn\\.(dist|secondary)\\.)?(jars|archives)|.*\\.extraClassPath|repl\\.class\\..*"
              + "|yarn\\.(app\\..*|tags)|org\\.apache\\.hadoop\\.yarn\\..*|shuffle\\.manager"
              + "|kubernetes\\.(driver\\.pod\\.name|executor\\.podNamePrefix))");

  private Confounders() {}

  static List<String> between(Application before, Application after, Matching matching) {
    List<String> warnings = new ArrayList<>();
    for (Application run : List.of(before, after)) {
      run.gaps().forEach(gap -> warnings.add(run.log() + ": " + gap));
    }
    if (before.manager().isStock() && after.manager().isStock()) {
      warnings.add("Neither ran on Millrace.");
    }
    if (!before.sparkVersion().equals(after.sparkVersion())) {
      warnings.add(
          "Spark differs: %s, then %s.".formatted(before.sparkVersion(), after.sparkVersion()));
    }
    if (!input(before).equals(input(after))) {
      warnings.add("The inputs differ: %s, then %s.".formatted(input(before), input(after)));
    }
    warnings.addAll(settings(before, after));
    List<Stage> otherRows =
        matching.pairs.stream()
            .filter(pair -> !Matching.rows(pair.before()).equals(Matching.rows(pair.after())))
            .map(Matching.Pair::before)
            .toList();
    addList(warnings, "The row counts differ in these stages of the first run", otherRows);
    addList(warnings, "These stages of the first run have no match", matching.onlyBefore);
    addList(warnings, "These stages of the second run have no match", matching.onlyAfter);
    return warnings;
  }

  private static String input(Application run) {
    return "%d rows in %d bytes"
        .formatted(run.sum(Quantity.INPUT_ROWS), run.sum(Quantity.INPUT_BYTES));
  }

  private static List<String> settings(Application before, Application after) {
    Set<String> keys = new TreeSet<>(before.settings().keySet());
    keys.addAll(after.settings().keySet());
    boolean bothMillrace =
        before.manager() == Manager.MILLRACE && after.manager() == Manager.MILLRACE;
    return keys.stream()
        .filter(key -> !INCIDENTAL.matcher(key).matches())
        .filter(key -> bothMillrace || !key.toLowerCase(Locale.ROOT).startsWith(Settings.PREFIX))
        .filter(key -> !Objects.equals(chosen(before, key), chosen(after, key)))
        .map(
            key ->
                "%s differs: %s, then %s."
                    .formatted(key, before.setting(key, "not set"), after.setting(key, "not set")))
        .toList();
  }

  /** What the user set, without the extension that the manager adds. */
  private static @Nullable Object chosen(Application run, String key) {
    return key.equals(SqlExtensions.KEY)
        ? SqlExtensions.users(run.settings().getOrDefault(key, ""))
        : run.settings().get(key);
  }

  private static void addList(List<String> warnings, String claim, Collection<Stage> stages) {
    if (!stages.isEmpty()) {
      String ids =
          stages.stream()
              .limit(MOST_LISTED)
              .map(stage -> Integer.toString(stage.id()))
              .collect(Collectors.joining(", "));
      int more = stages.size() - MOST_LISTED;
      warnings.add(claim + ": " + ids + (more > 0 ? " and " + more + " more." : "."));
    }
  }
}
