package io.millrace.tools.scenario;

/** One thing that a scenario measures. */
public record Measure(String name, Unit unit) {
  static final Measure THROUGHPUT = new Measure("throughput", Unit.MB_PER_S);

  public enum Unit {
    MB_PER_S("MB/s"),
    MICROSECONDS("us"),
    PERCENT_OF_A_CORE("%core");

    private final String symbol;

    Unit(String symbol) {
      this.symbol = symbol;
    }

    @Override
    public String toString() {
      return symbol;
    }
  }

  public record Value(Measure measure, double amount) {}

  public static Value throughput(long bytes, long nanos) {
    return new Value(THROUGHPUT, bytes * 1e3 / nanos);
  }

  static Value time(String name, long nanos) {
    return new Value(new Measure(name, Unit.MICROSECONDS), nanos / 1e3);
  }
}
