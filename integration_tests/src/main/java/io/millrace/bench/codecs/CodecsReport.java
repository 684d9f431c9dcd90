package io.millrace.bench.codecs;

import java.io.PrintStream;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.results.Result;

/** The table of bytes and times, each with LZ4's over it. */
final class CodecsReport {
  private static final String ROW = "%-14s %13s %7s %18s %18s %9s %7s%n";

  private record Figures(long stored, Result<?> encode, Result<?> decode) {
    double millis() {
      return encode.getScore() + decode.getScore();
    }
  }

  private final Map<Contestant, Figures> rows = new EnumMap<>(Contestant.class);
  private final int blocks;
  private final long bytes;

  CodecsReport(int blocks, long bytes) {
    this.blocks = blocks;
    this.bytes = bytes;
  }

  void add(Contestant contestant, long stored, Result<?> encode, Result<?> decode) {
    rows.put(contestant, new Figures(stored, encode, decode));
  }

  void print(PrintStream out) {
    out.printf(Locale.ROOT, "%n%,d blocks, %,d bytes of rows%n", blocks, bytes);
    out.printf(
        ROW, "codec", "stored bytes", "vs lz4", "encode ms", "decode ms", "both ms", "vs lz4");
    Figures lz4 = rows.get(Contestant.LZ4);
    rows.forEach(
        (contestant, row) ->
            out.printf(
                ROW,
                contestant,
                format("%,d", row.stored()),
                lz4 == null ? "" : format("%.2fx", (double) lz4.stored() / row.stored()),
                withError(row.encode()),
                withError(row.decode()),
                format("%.1f", row.millis()),
                lz4 == null ? "" : format("%.2fx", lz4.millis() / row.millis())));
  }

  private static String withError(Result<?> time) {
    double error = time.getScoreError();
    return format("%.1f", time.getScore()) + (Double.isNaN(error) ? "" : format(" +- %.1f", error));
  }

  private static String format(String pattern, Number value) {
    return String.format(Locale.ROOT, pattern, value);
  }
}
