package io.millrace.carrier.ucx.jucx;

import com.sun.jna.Pointer;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads facts that UCX gives only as text, on a C stream. */
final class Printout {
  private static final int REPORT_BYTES = 32 << 10;

  private Printout() {}

  /** The first group of each match in what {@code printer} writes. */
  static Set<String> find(Pattern fact, Consumer<Pointer> printer) {
    try (NativeBuffer report = new NativeBuffer(REPORT_BYTES)) {
      Pointer stream = Libc.fmemopen(report.pointer(), REPORT_BYTES - 1, "w");
      if (stream == null) {
        return Set.of();
      }
      printer.accept(stream);
      Libc.fclose(stream);
      return fact.matcher(report.pointer().getString(0))
          .results()
          .map(match -> match.group(1))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }
}
