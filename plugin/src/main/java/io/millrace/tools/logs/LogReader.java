package io.millrace.tools.logs;

import io.millrace.tools.options.Console;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import me.tongfei.progressbar.wrapped.ProgressBarWrappedInputStream;

/** Reads logs in turn, with one progress bar for all. */
public final class LogReader implements AutoCloseable {
  /** Less is read before anybody wonders. */
  private static final long FEWEST_BYTES_SHOWN = 8 << 20;

  private static final int BAR_WIDTH = 79;
  private static final int BUFFER_BYTES = 64 << 10;

  /** A file that starts with so many lines and no event is something else. */
  private static final int MOST_LINES_BEFORE_AN_EVENT = 20;

  private record Digest<T>(String place, long events, T value) {}

  private final boolean shown;
  private final ProgressBar bar;

  private LogReader(long bytes) {
    shown = bytes >= FEWEST_BYTES_SHOWN;
    bar =
        new ProgressBarBuilder()
            .setTaskName("Reading")
            .setInitialMax(bytes)
            .setUnit(" MiB", 1 << 20)
            .setStyle(ProgressBarStyle.ASCII)
            .setConsumer(new DelegatingProgressBarConsumer(line -> show("\r" + line), BAR_WIDTH))
            .build();
  }

  /**
   * Reads every log at or beneath the paths, and keeps of each what {@code digest} gives. What is
   * no log is skipped with a line that says so, unless it is itself one of the paths. So is a
   * second log of one run, such as a zip beside what it held.
   */
  public static <T> List<T> readAll(List<Path> paths, Function<Application, T> digest)
      throws IOException {
    List<String> skipped = new ArrayList<>();
    List<EventLog> logs = new ArrayList<>();
    for (Path path : paths) {
      logs.addAll(LogFinder.at(path, skipped::add));
    }
    List<String> named = paths.stream().map(Path::toString).toList();
    Map<Replay.Run, Digest<T>> digests = new LinkedHashMap<>();
    try (LogReader reader = new LogReader(logs.stream().mapToLong(EventLog::bytes).sum())) {
      for (EventLog log : logs.stream().distinct().toList()) {
        try {
          Replay replay = new Replay();
          T value = digest.apply(reader.read(log, replay));
          digests.merge(
              replay.run().orElse(new Replay.Run(log.files().get(0).toString(), 0)),
              new Digest<>(log.place(), replay.events(), value),
              (one, other) -> fuller(one, other, skipped));
        } catch (IOException e) {
          if (named.contains(log.files().get(0).toString())) {
            throw e;
          }
          skipped.add(Console.describe(e));
        }
      }
    }
    skipped.forEach(why -> Console.say("skipped: " + why));
    if (digests.isEmpty()) {
      throw new IOException("There is no event log in " + String.join(" or ", named) + ".");
    }
    return digests.values().stream().map(Digest::value).toList();
  }

  private static <T> Digest<T> fuller(Digest<T> one, Digest<T> other, List<String> skipped) {
    if (other.events() > one.events()) {
      return fuller(other, one, skipped);
    }
    skipped.add("%s is of the same run as %s.".formatted(other.place(), one.place()));
    return one;
  }

  /**
   * Takes what is whole of each file, and says where one was not.
   *
   * @throws IOException if it has no event at all, or those of several applications, or a file
   *     cannot be opened
   */
  private Application read(EventLog log, Replay replay) throws IOException {
    List<String> damage = new ArrayList<>();
    for (LogFile file : log.files()) {
      try (InputStream stored = file.open()) {
        replay(file, stored, replay, damage);
      }
    }
    if (replay.events() == 0) {
      throw new IOException(
          log.bytes() == 0
              ? log.place() + " is empty."
              : "%s is no event log of Spark: it does not start with an event. The name of a compressed one ends in %s, and that of a zip in .zip."
                  .formatted(log.place(), Codecs.ENDINGS));
    }
    if (replay.hasSeveralRuns()) {
      throw new IOException(
          log.place()
              + " holds several applications. Give each in its own file; unpack a tar first.");
    }
    return replay.finish(log, damage);
  }

  private void replay(LogFile file, InputStream stored, Replay replay, List<String> damage)
      throws IOException {
    try (Lines lines = new Lines(() -> decoded(file, stored))) {
      long bad = 0;
      long firstBad = 0;
      boolean lastIsBad = false;
      for (long line = 1;
          (replay.events() > 0 || bad < MOST_LINES_BEFORE_AN_EVENT) && lines.next();
          line++) {
        lastIsBad = !Events.read(lines, replay::accept);
        if (lastIsBad && bad++ == 0) {
          firstBad = line;
        }
      }
      bad -= lastIsBad ? 1 : 0;
      if (bad > 0) {
        damage.add(
            bad == 1
                ? "Line %d of %s is damaged, and was skipped.".formatted(firstBad, file.name())
                : "%d lines of %s are damaged, from line %d on, and were skipped."
                    .formatted(bad, file.name(), firstBad));
      }
      if (lastIsBad || lines.isBroken()) {
        damage.add(
            "%s is cut short or damaged after event %d.".formatted(file.name(), replay.events()));
      }
    } catch (LinkageError e) {
      throw new IOException(
          "The codec of %s could not be loaded (%s). Give java a directory that allows execution, with -Djava.io.tmpdir."
              .formatted(file, e),
          e);
    }
  }

  private InputStream decoded(LogFile file, InputStream stored) throws IOException {
    InputStream counted =
        new ProgressBarWrappedInputStream(stored, bar) {
          @Override
          public void close() {} // The bar goes on with the next file.
        };
    return Codecs.decode(file.name(), new BufferedInputStream(counted, BUFFER_BYTES));
  }

  @Override
  public void close() {
    bar.close();
    show("\n");
  }

  private void show(String text) {
    if (shown) {
      System.err.print(text);
    }
  }
}
