package io.millrace.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.tools.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EstimateTest {
  @TempDir Path directory;

  private void write(String id, String name, String java, String settings) throws Exception {
    new Log(id, name, java, settings).smallBlocks().end().write(directory.resolve("logs/" + id));
  }

  @Test
  void groupsRunsByJobGivesTheRestALineAndEndsWithTheTotal() throws Exception {
    new Log("app-1", "scan", "17", "")
        .job("scan", 90_000, 1, "")
        .end()
        .write(directory.resolve("logs/a"));
    new Log("app-2", "slow", "17", "")
        .job("map", 3_450_000, 1, Log.writes(1 << 20, 10))
        .end()
        .write(directory.resolve("logs/b"));
    new Log("app-3", "").smallBlocks().end().write(directory.resolve("logs/deeper/c"));
    write("app-4", "orders 2026-12-30", "21.0.1", "");
    write("app-5", "orders 2026-12-31", "17.0.9", "");
    Files.writeString(directory.resolve("logs/notes.txt"), "Copied on Monday.");

    Result result = Command.run(directory, "estimate logs");

    assertThat(result.out().lines().skip(1).filter(line -> !line.isEmpty()))
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .matches("orders \\* +2 +40.0 s +1\\.\\d+x to .* 200.0 MiB .* shuffle 100%"),
            line -> assertThat(line).matches("a \\[2J b +1 +20.0 s .*"),
            line ->
                assertThat(line)
                    .endsWith("gain time: 2 applications, of 59.0 min in tasks (scan, slow)."),
            line ->
                assertThat(line)
                    .isEqualTo(
                        "In all, 5 applications on stock Spark took 1 task hour and shuffled 301.0 MiB."),
            line ->
                assertThat(line).matches("Millrace would save 0.00\\d+ to 0.0\\d+ task hours."));
    assertThat(result.err()).startsWith("skipped: logs/notes.txt is no event log").hasLineCount(1);
  }

  @Test
  void saysWhatNeedsANewerJavaAndWhatRanOnAnotherProduct() throws Exception {
    write("app-1", "eight", "1.8.0_392 (Temurin)", "");
    write("app-2", "eleven", "11.0.20.1 (Eclipse Adoptium)", "");
    Map<String, String> products =
        Map.of(
            "Celeborn",
                "'spark.shuffle.manager':'org.apache.spark.shuffle.celeborn.SparkShuffleManager'",
            "Comet", "'spark.plugins':'org.apache.spark.CometPlugin'",
            "Gluten",
                "'spark.shuffle.manager':'org.apache.spark.shuffle.sort.ColumnarShuffleManager'",
            "RAPIDS", "'spark.plugins':'com.nvidia.spark.SQLPlugin'",
            "Photon", "'spark.databricks.clusterUsageTags.runtimeEngine':'PHOTON'",
            "Millrace", "'spark.shuffle.manager':'io.millrace.spark.UcxShuffleManager'",
            "com.example.Own", "'spark.shuffle.manager':'com.example.Own'");
    for (Map.Entry<String, String> product : products.entrySet()) {
      write("app-" + product.getKey(), "job", "17", product.getValue());
    }

    String out = Command.run(directory, "estimate logs").out();

    assertThat(out)
        .containsPattern("eight .* needs Java 17\n")
        .containsPattern("eleven .* needs Java 17\n")
        .contains("In all, 2 applications", "For 2 of them, Millrace needs Java 17 first.");
    assertThat(products.keySet())
        .allMatch(name -> out.contains("ran on " + name + ": 1 application"));
  }

  /** A million rows by radix take under 0.1 s. */
  @ParameterizedTest
  @CsvSource({
    "'a#1L ASC NULLS FIRST, b#2 DESC NULLS LAST', 4000, true",
    "url#1 ASC NULLS FIRST, 4000, true",
    "a#1L ASC NULLS FIRST, 90, false"
  })
  void countsTheSortsThatAreNotByRadix(String keys, long millis, boolean gains) throws Exception {
    JsonNode estimate = estimate(new Log("app-1", "").sorting(keys, millis));

    assertThat(estimate.at("/gainFrom/sorts").asDouble())
        .isBetween(gains ? 2.0 : 0, gains ? 4.5 : 0);
    assertThat(estimate.at("/speedUp/low").asDouble() > 1.1).isEqualTo(gains);
  }

  /** One RDD may also feed a second shuffle, which is no loss. */
  @ParameterizedTest
  @CsvSource({"FetchFailed, 1, 8.8, 2", "Success, 2, 0, 4"})
  void countsMapsThatRanAgainUnderAnotherStageAsALoss(
      String reason, int again, double saved, long bytes) throws Exception {
    Log log = new Log("app-1", "").submitted(0, 5, 2);
    log.task(0, 0, "Success", 10_000, Log.writes(1, 0))
        .task(0, 1, "Success", 10_000, Log.writes(1, 0));
    log.submitted(2, 9, 1).task(2, 0, reason, 1000, "").submitted(1, 5, again);
    for (int partition = 0; partition < again; partition++) {
      log.task(1, partition, "Success", 10_000, Log.writes(1, 0));
    }

    JsonNode estimate = estimate(log);

    assertThat(estimate.at("/gainFrom/losses").asDouble()).isCloseTo(saved, within(0.01));
    assertThat(estimate.get("shuffleBytes").asLong()).isEqualTo(bytes);
  }

  /** A weight of w in 10 s of work saves 10w / (10 + w). */
  @ParameterizedTest
  @CsvSource({
    "1000000, 0, 8.5", // The cap.
    "100000, 0, 6.429", // 18 s
    "100000, 11264, 4.814", // Half of that, and 0.28 s for the bytes.
    "100000, 98304, 1.973" // The bytes alone.
  })
  void readingSavesTheMoreTheSmallerTheBlocksAre(long blocks, long blockBytes, double seconds)
      throws Exception {
    Log log = new Log("app-1", "").job("map", 1, 1, Log.writes(1, 0));

    assertThat(secondsSaved(log.job("reduce", 10_000, 0, Log.reads(blocks * blockBytes, blocks))))
        .isCloseTo(seconds, within(0.01));
  }

  @ParameterizedTest
  @CsvSource({
    "lz4, 400, 4000, 0, 1.071", // 1.2 s for the write time
    "lz4, 400, 0, 5000000, 1.379", // 1.6 s for the rows
    "zstd, 400, 0, 5000000, 5.215", // 9.3 s more, as columns spare Zstandard its work
    "zstd, 900, 0, 5000000, 1.379" // Random rows still go through it.
  })
  void writingSqlSavesMostWhereColumnsReplaceZstandard(
      String codec, long writtenMb, long writeMillis, long rows, double seconds) throws Exception {
    Log log = new Log("app-1", "'spark.io.compression.codec':'%s'".formatted(codec));
    String metrics = Log.writes(writtenMb * 1_000_000, writeMillis, rows);

    assertThat(secondsSaved(log.job("map", 10_000, 1, metrics, 1_000_000_000)))
        .isCloseTo(seconds, within(0.01));
  }

  @ParameterizedTest
  @CsvSource({"100, 50000, 1.228", "100, 1000, 0.654", "1, 5000000, 0"})
  void writingAnRddSavesByItsMapsAndNotByTheirLength(int maps, long records, double seconds)
      throws Exception {
    Log log = new Log("app-1", "");
    for (int map = 0; map < maps; map++) {
      log.task(0, map, "Success", 10_000 / maps, Log.writes(1, 0, records));
    }

    assertThat(secondsSaved(log)).isCloseTo(seconds, within(0.01));
  }

  /** The likeliest speeds are 1.04, 1.06 and 1.24. */
  @ParameterizedTest
  @CsvSource({"1333, 1, 1", "2000, 1, 1.17", "8000, 1.07, 1.44"})
  void theRangeGrowsWithTheGainAndNeverFallsBelowOne(long writeMillis, double low, double high)
      throws Exception {
    Log log = new Log("app-1", "").job("map", 10_000, 1, Log.writes(1, writeMillis));

    JsonNode speedUp = estimate(log).get("speedUp");

    assertThat(speedUp.get("low").asDouble()).isCloseTo(low, within(0.001));
    assertThat(speedUp.get("high").asDouble()).isCloseTo(high, within(0.001));
  }

  @ParameterizedTest
  @CsvSource({
    "'', 32, 55, 82",
    "'''spark.memory.offHeap.enabled'':''true''', 32, 55, 82",
    "'', 200, 40, 72",
    "'', 7000, 0, 15",
    "'''spark.io.compression.codec'':''ZSTD''', 32, 0, 15"
  })
  void savesBytesByTheWidthOfTheRowsAndByTheCodec(String settings, long rowBytes, int low, int high)
      throws Exception {
    String metrics = Log.writes(100_000, 0, 224_000 / rowBytes);

    JsonNode saved =
        estimate(new Log("app-1", settings).job("map", 1000, 1, metrics, 224_000))
            .get("bytesSaved");

    assertThat(saved.get("low").asDouble()).isCloseTo(low * 1000, within(1.0));
    assertThat(saved.get("high").asDouble()).isCloseTo(high * 1000, within(1.0));
  }

  @Test
  void countsTheSortOfAQueryThatHasNoPlan() throws Exception {
    Log log = new Log("app-1", "").sorting("a ASC NULLS FIRST", 4100);
    log.lines.removeIf(line -> line.contains("SQLExecution"));

    assertThat(estimate(log).at("/gainFrom/sorts").asDouble()).isCloseTo(2.98, within(0.01));
  }

  private double secondsSaved(Log log) throws Exception {
    return estimate(log).get("taskSecondsSaved").asDouble();
  }

  private JsonNode estimate(Log log) throws Exception {
    log.end().write(directory.resolve("log"));
    return Command.json(directory, "estimate log").at("/applications/0");
  }
}
