package io.millrace.bench.plans;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.util.Precision;
import org.apache.spark.sql.Row;

/** A query's rows, in an order of their own, since rows that tie may come in any. */
public record Answer(List<Line> lines) {
  private static final double ROUNDING = 1e-9;

  /** A row. Its doubles are apart, since their last digits depend on the order of a sum. */
  public record Line(List<String> exact, List<Double> doubles) {
    private static Line of(Row row) {
      Line line = new Line(new ArrayList<>(), new ArrayList<>());
      for (int i = 0; i < row.length(); i++) {
        Object value = row.get(i);
        if (value instanceof Double number) {
          line.doubles.add(number);
          line.exact.add("double");
        } else {
          line.exact.add(value == null ? "null" : "'" + value + "'");
        }
      }
      return line;
    }

    private boolean isNear(Line other) {
      return exact.equals(other.exact)
          && IntStream.range(0, doubles.size())
              .allMatch(i -> near(doubles.get(i), other.doubles.get(i)));
    }
  }

  public static Answer of(List<Row> rows) {
    Comparator<Line> order =
        Comparator.comparing((Line line) -> line.exact.toString())
            .thenComparing(line -> line.doubles.toArray(Double[]::new), Arrays::compare);
    return new Answer(rows.stream().map(Line::of).sorted(order).toList());
  }

  /** Equal but for rounding. */
  boolean isNear(Answer other) {
    return lines.size() == other.lines.size()
        && IntStream.range(0, lines.size()).allMatch(i -> lines.get(i).isNear(other.lines.get(i)));
  }

  /** How it differs from stock Spark's. */
  String difference(Answer stock) {
    return IntStream.range(0, Math.min(lines.size(), stock.lines.size()))
        .filter(i -> !lines.get(i).equals(stock.lines.get(i)))
        .mapToObj(i -> "stock has " + stock.lines.get(i) + ", Millrace " + lines.get(i))
        .findFirst()
        .orElse("stock has " + stock.lines.size() + " rows, Millrace " + lines.size());
  }

  private static boolean near(Double one, Double other) {
    return one.equals(other) || Precision.equalsWithRelativeTolerance(one, other, ROUNDING);
  }
}
