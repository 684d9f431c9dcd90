package io.millrace.spark.report;

import io.millrace.catalog.Tally;
import io.millrace.log.Text;
import java.util.StringJoiner;
import org.apache.spark.util.Utils;

/** The line that ends an application in the driver's log. */
public final class Summary {
  private Summary() {}

  public static String of(Overview overview) {
    StringJoiner line = new StringJoiner(" ");
    Gain.of(overview).forEach(gain -> line.add(gain.sentence()));
    overview.total().omissions().forEach(each -> line.add(each.what()).add(each.why()));
    Advice.ofTrouble(overview).ifPresent(advice -> line.add(advice.text()));
    overview.departures().latest().forEach(each -> line.add(each.what()));
    return Text.oneLine(line.add(reads(overview)).toString());
  }

  private static String reads(Overview overview) {
    Report total = overview.total();
    StringJoiner paths = new StringJoiner(", ");
    for (Route route : Route.values()) {
      if (route != Route.STORAGE || total.bytes(route) > 0) {
        paths.add(Utils.bytesToString(total.bytes(route)) + " " + route.words);
      }
    }
    if (overview.uncountedBytes() > 0) {
      paths.add(Utils.bytesToString(overview.uncountedBytes()) + " that only Spark counted");
    }
    String transports = total.transports().isEmpty() ? "none" : total.transportNames();
    StringJoiner reasons = new StringJoiner(", ").setEmptyValue("none");
    total
        .fallbacks()
        .forEach(
            (reason, some) ->
                reasons.add(some.count() + " " + reason + " (" + some.example() + ")"));
    return "Shuffle bytes read: %s; UCX transport: %s; fallbacks: %s.%s"
        .formatted(paths, transports, reasons, overview.copies().map(Summary::of).orElse(""));
  }

  private static String of(CopyReport copies) {
    if (!copies.obstacle().isEmpty()) {
      return " Map outputs got no copies. " + copies.obstacle();
    }
    Tally tally = copies.tally();
    String made =
        " Copies made: %d, of %s; map outputs left without one: %d."
            .formatted(tally.made(), Utils.bytesToString(tally.bytesMade()), tally.without());
    return copies.losses() == 0
        ? made
        : made
            + " Executors lost with map outputs: %d; outputs saved: %s; outputs lost: %s."
                .formatted(copies.losses(), of(copies.saved()), of(copies.lost()));
  }

  private static String of(Work work) {
    return "%d (%s of task time)"
        .formatted(work.outputs(), Utils.msDurationToString(work.taskMillis()));
  }
}
