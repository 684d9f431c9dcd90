package io.millrace.tools.gain;

import io.millrace.tools.logs.Application;
import io.millrace.tools.logs.Quantity;
import io.millrace.tools.logs.Stage;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** What Millrace would save in one stage. docs/event-logs.md says where the weights come from. */
final class Savings {
  // In seconds, for one of each.
  private static final double SECOND_OF_WRITE_TIME = 0.3;
  private static final double TINY_BLOCK_READ = 180e-6;
  private static final double BYTE_READ = 0.25e-9;
  private static final double SQL_ROW = 320e-9;
  private static final double BYTE_SPARED_ZSTD = 9.3e-9;
  private static final double RDD_MAP = 14e-3;

  /** Spark's tables are slow only while they are small, so further records add no gain. */
  private static final double RECORDS_OF_A_WHOLE_RDD_MAP = 2000;

  private static final double SECOND_OF_SORT_TIME = 0.7;
  private static final double SORTED_ROW_READ = 180e-9;
  private static final double SECOND_OF_LOST_TIME = 0.8;

  /** The most that Spark's radix sort takes for a row. */
  private static final double ROW_SORTED_BY_RADIX = 100e-9;

  /** The mean block at which the weight of a tiny one has faded to nothing. */
  private static final double FADED_AT_BYTES = 22 << 10;

  private static final double MOST_OF_RUN_TIME = 0.85;

  private static final Range LITTLE = new Range(0, 0.15);
  private static final double ZSTD_OVER_LZ4 = 0.58;

  /** The writer leaves most wider rows to that codec. */
  private static final int WIDEST_ROW_UNDER_LZ4 = 2048;

  private final boolean hasFrames;
  private final boolean zstd;

  /** What the application's shuffles would lose of their bytes, and so of their wait for them. */
  private final double fewerBytes;

  Savings(Application application) {
    hasFrames = application.isOn("spark.shuffle.compress", true);
    zstd =
        application
            .setting("spark.io.compression.codec", "lz4")
            .toLowerCase(Locale.ROOT)
            .contains("zstd");
    Range saved = application.stages().stream().map(this::bytes).reduce(Range.NONE, Range::plus);
    fewerBytes = saved.middle() / Math.max(1, application.sum(Quantity.BYTES_WRITTEN));
  }

  /** The time that its tasks would not have held their slots. */
  Map<Source, Double> taskSeconds(Stage stage) {
    double weight = untimedWeight(stage) + SECOND_OF_WRITE_TIME * writeSeconds(stage);
    double shuffle = ofWork(stage, weight) + fewerBytes * waitSeconds(stage);
    double sorts = sortSeconds(stage);
    double lost = stage.lostMillis() / 1e3;
    // What would not be done at all cannot get faster too.
    double kept = 1 - lost / Math.max(1e-3, stage.taskMillis() / 1e3);
    double scale =
        kept * Math.min(1, MOST_OF_RUN_TIME * runSeconds(stage) / Math.max(1e-9, shuffle + sorts));
    Map<Source, Double> seconds = new EnumMap<>(Source.class);
    seconds.put(Source.SHUFFLE, scale * shuffle);
    seconds.put(Source.SORTS, scale * sorts);
    seconds.put(Source.LOSSES, SECOND_OF_LOST_TIME * lost);
    seconds.values().removeIf(some -> some <= 0);
    return seconds;
  }

  private static double sortSeconds(Stage stage) {
    long rows = Math.max(stage.get(Quantity.ROWS_READ), stage.get(Quantity.INPUT_ROWS));
    // A plan does not give a key's type. Only its time shows that Spark sorted by radix.
    double timed =
        stage.manyKeysSortMillis() / 1e3
            + Math.max(0, stage.oneKeySortMillis() / 1e3 - ROW_SORTED_BY_RADIX * rows);
    // Spark does not time its jumps from one sorted row to the next. A quick sort had few rows.
    return SECOND_OF_SORT_TIME * timed + Math.min(SORTED_ROW_READ * rows, 2 * timed);
  }

  Range bytes(Stage stage) {
    if (!hasFrames || stage.plainBytes() == 0) {
      return Range.NONE;
    }
    Range saved = shareOfLz4(stage);
    return new Range(
            Math.max(LITTLE.low(), 1 - (1 - saved.low()) / codecOverLz4()),
            Math.max(LITTLE.high(), 1 - (1 - saved.high()) / codecOverLz4()))
        .times((double) stage.get(Quantity.BYTES_WRITTEN));
  }

  private double codecOverLz4() {
    return zstd ? ZSTD_OVER_LZ4 : 1;
  }

  /**
   * The share that columns save of the bytes that LZ4 would leave. Rows that it could not shrink
   * are random, and wide ones hold text: columns do less for either.
   */
  private Range shareOfLz4(Stage stage) {
    double left = stage.get(Quantity.BYTES_WRITTEN) / codecOverLz4() / stage.plainBytes();
    double rowBytes = (double) stage.plainBytes() / Math.max(1, stage.get(Quantity.ROWS_WRITTEN));
    if (left > 0.75 || (!zstd && rowBytes > WIDEST_ROW_UNDER_LZ4)) {
      return LITTLE;
    } else if (left > 0.6) {
      return new Range(0, 0.5);
    } else if (left > 0.5) {
      return new Range(0.12, 0.62);
    }
    return rowBytes > 64 ? new Range(0.4, 0.72) : new Range(0.55, 0.82);
  }

  /**
   * The seconds of work that a weight stands for. It is not simply subtracted, since a host that is
   * a little faster than ours would then seem to gain without limit.
   */
  private static double ofWork(Stage stage, double weight) {
    double work = Math.max(0, runSeconds(stage) - waitSeconds(stage));
    return weight == 0 ? 0 : work * weight / (work + weight);
  }

  /** Spark times neither its opening of blocks, nor its serializers and codecs. */
  private double untimedWeight(Stage stage) {
    double tinyBlocks =
        Math.max(0, stage.get(Quantity.BLOCKS_READ) - stage.bytesRead() / FADED_AT_BYTES);
    return TINY_BLOCK_READ * tinyBlocks + BYTE_READ * stage.bytesRead() + recordsWeight(stage);
  }

  private double recordsWeight(Stage stage) {
    long records = stage.get(Quantity.ROWS_WRITTEN);
    if (stage.plainBytes() == 0) {
      return RDD_MAP * Math.min(stage.tasks(), records / RECORDS_OF_A_WHOLE_RDD_MAP);
    }
    boolean sparesZstd = hasFrames && zstd && !shareOfLz4(stage).equals(LITTLE);
    return SQL_ROW * records + (sparesZstd ? BYTE_SPARED_ZSTD * stage.plainBytes() : 0);
  }

  private static double runSeconds(Stage stage) {
    return Math.min(stage.get(Quantity.RUN_MILLIS), stage.taskMillis()) / 1e3;
  }

  private static double writeSeconds(Stage stage) {
    return stage.get(Quantity.WRITE_NANOS) / 1e9;
  }

  private static double waitSeconds(Stage stage) {
    return stage.get(Quantity.FETCH_WAIT_MILLIS) / 1e3;
  }
}
