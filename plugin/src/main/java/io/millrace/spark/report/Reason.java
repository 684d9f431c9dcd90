package io.millrace.spark.report;

import io.millrace.wire.Cause;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a task fell back to Spark's fetcher.
 *
 * @param cause why its fetch failed; null if it could start none
 */
public record Reason(@Nullable Cause cause) implements Comparable<Reason> {
  public static final Reason READER_WITHOUT_UCX = new Reason(null);

  public static List<Reason> all() {
    return Stream.concat(Stream.of(READER_WITHOUT_UCX), Stream.of(Cause.values()).map(Reason::new))
        .toList();
  }

  static Reason named(String name) {
    return name.equals(READER_WITHOUT_UCX.toString())
        ? READER_WITHOUT_UCX
        : new Reason(Cause.valueOf(name));
  }

  public String meaning() {
    return cause == null
        ? "The task's own executor has no UCX, and no other carrier."
        : cause.meaning();
  }

  @Override
  public int compareTo(Reason other) {
    return Objects.compare(
        cause, other.cause, Comparator.nullsFirst(Comparator.<Cause>naturalOrder()));
  }

  @Override
  public String toString() {
    return cause == null ? "READER_WITHOUT_UCX" : cause.name();
  }
}
