package io.millrace.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.millrace.tools.Command.Result;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EstimateTest {
  @TempDir Path directory;

  private static Log smallBlocks(String id) {
    return new Log(id, "")
        .job("map", 10_000, 1, Log.writes(100 << 20, 4000))
        .job("reduce", 10_000, 0, Log.reads(100 << 20, 102_400));
  }

  @Test
  void ranksAFolderAndSaysPlainlyWhereThereIsNothingToGain() throws Exception {
    new Log("app-scan", "").job("scan", 90_000, 1, "").end().write(directory.resolve("logs/a"));
    new Log("app-slow", "")
        .job("map", 900_000, 1, Log.writes(1 << 20, 10))
        .end()
        .write(directory.resolve("logs/b"));
    smallBlocks("app-small").end().write(directory.resolve("logs/deeper/c"));
    Files.writeString(directory.resolve("logs/notes.txt"), "Copied on Monday.");

    Result result = Command.run(directory, "estimate logs");

    assertThat(result.status()).isZero();
    assertThat(result.out().lines().toList().get(1))
        .matches("app-small +a \\[2Jb +20.0 s +\\d+% +100.0 MiB +1.0 KiB +1\\.\\d+x to .*");
    assertThat(result.out())
        .contains("app-scan has nothing to gain in time. It shuffles nothing.")
        .contains("app-slow has nothing to gain in time. Millrace would save under 3%")
        .doesNotContain("warning");
    assertThat(result.err()).startsWith("skipped: logs/notes.txt is no event log").hasLineCount(1);
  }

  /** A weight of w in 10 s of work saves 10w / (10 + w). */
  @ParameterizedTest
  @CsvSource({
    "1000000, 0, 8.5", // The cap.
    "100000, 0, 5.652", // 13 s
    "100000, 11264, 4.021", // Half of that, and 0.23 s for the bytes.
    "100000, 98304, 1.643" // The bytes alone.
  })
  void readingSavesTheMoreTheSmallerTheBlocksAre(long blocks, long blockBytes, double seconds)
      throws Exception {
    Log log = new Log("app-1", "").job("map", 1, 1, Log.writes(1, 0));

    assertThat(secondsSaved(log.job("reduce", 10_000, 0, Log.reads(blocks * blockBytes, blocks))))
        .isCloseTo(seconds, within(0.01));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 4000, 0, 0, 1.776", // 2.16 s for the write time
    "0, 0, 5000000, 0, 6.154", // 16 s for an RDD's records
    "900, 0, 5000000, 1000, 2.000", // 1.9 s for SQL's rows, and 0.6 s as they are nearly random
    "400, 0, 5000000, 1000, 4.012" // 4.8 s as they shrink
  })
  void writingSavesMostOnRecordsAndOnRowsThatShrink(
      long writtenMb, long writeMillis, long records, long plainMb, double seconds)
      throws Exception {
    String metrics = Log.writes(1 + writtenMb * 1_000_000, writeMillis, records);

    assertThat(
            secondsSaved(new Log("app-1", "").job("map", 10_000, 1, metrics, plainMb * 1_000_000)))
        .isCloseTo(seconds, within(0.01));
  }

  private double secondsSaved(Log log) throws Exception {
    log.end().write(directory.resolve("log"));
    String json = Command.run(directory, "estimate log --json").out();
    return Double.parseDouble(json.strip().replaceAll(".*\"taskSecondsSaved\":([\\d.]+).*", "$1"));
  }

  @Test
  void readsTheFilesOfARollingLogByTheirNumbersAndMissesALostOne() throws Exception {
    List<String> lines = smallBlocks("app-1").end().lines;
    Path log = Files.createDirectory(directory.resolve("eventlog_v2_app-1"));
    Files.createFile(log.resolve("appstatus_app-1"));
    for (int i = 0; i < lines.size(); i++) {
      Files.writeString(log.resolve("events_%d_app-1".formatted(i + 1)), lines.get(i) + "\r\n\r\n");
    }

    assertThat(lines).hasSizeGreaterThan(10);
    assertThat(Command.run(directory, "estimate eventlog_v2_app-1 --json").out())
        .contains("\"busySeconds\":20.0,", "\"blockBytes\":[1024,1024,1024]", "\"warnings\":[]");

    Files.delete(log.resolve("events_2_app-1"));
    assertThat(Command.run(directory, "estimate eventlog_v2_app-1").out())
        .contains("Some of its files are missing or compacted");
  }

  @Test
  void keepsTheRollingFilesOfTwoApplicationsApartAndIgnoresASessionsSwitch() throws Exception {
    smallBlocks("app-1")
        .add(
            "'org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart','modifiedConfigs':{'spark.shuffle.manager':'another'}")
        .write(directory.resolve("logs/events_1_app-1"));
    smallBlocks("app-2").write(directory.resolve("logs/events_1_app-2"));
    smallBlocks("app-3").write(directory.resolve("logs/app-3"));

    assertThat(Command.run(directory, "estimate logs").out().lines())
        .filteredOn(line -> line.matches("app-\\d .* 100.0 MiB .*x to .*"))
        .hasSize(3);
  }

  @Test
  void takesWhatIsWholeOfALogThatIsCutAnywhere() throws Exception {
    Log log = smallBlocks("app-1").end();
    byte[] whole = Files.readAllBytes(log.write(directory.resolve("whole")));
    Path cuts = Files.createDirectory(directory.resolve("cuts"));
    int first = log.lines.get(0).length();
    for (int length = first; length < whole.length - 1; length++) {
      Files.write(cuts.resolve("cut-" + length), Arrays.copyOf(whole, length));
    }

    Result result = Command.run(directory, "estimate cuts");

    assertThat(result.err()).isEmpty();
    assertThat(result.out().lines().filter(line -> line.startsWith("warning: ")))
        .hasSize(whole.length - 1 - first);
    assertThat(result.out()).contains("is cut short or damaged after event 5.", "100.0 MiB");
  }

  @Test
  void needsNoHeapForAPlanOrForTasksAndShowsProgress() throws Exception {
    Log log = smallBlocks("app-1");
    try (Writer out = Files.newBufferedWriter(log.write(directory.resolve("log")))) {
      out.write(String.join("\n", log.lines));
      out.write("\n{\"Event\":\"a plan\",\"physicalPlanDescription\":\"");
      out.write("Exchange ".repeat(5_000_000));
      out.write(
          "\",\"sparkPlanInfo\":" + "{\"children\":[".repeat(5000) + "]}".repeat(5000) + "}\n");
      for (int partition = 1; partition < 200_000; partition++) {
        out.write(
            log.lines.get(4).replace("Partition ID\":0", "Partition ID\":" + partition) + "\n");
      }
    }

    Result result =
        Command.run(List.of("env", "JAVA_TOOL_OPTIONS=-Xmx24m"), directory, "estimate log --json");

    assertThat(result.out()).contains("\"shuffleBytes\":" + 200_000L * (100 << 20));
    assertThat(result.err()).containsPattern("\rReading 100% \\[=+] +\\d+/\\d+ MiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          absent       | absent does not exist
          empty        | empty is empty
          text         | text is no event log of Spark
          other.json   | other.json is no event log of Spark
          text.zstd    | text.zstd is no event log of Spark
          text.lz4     | text.lz4 is no event log of Spark
          text.snappy  | text.snappy is no event log of Spark
          text.lzf     | text.lzf is no event log of Spark
          renamed      | The name of a compressed one ends in .zstd
          folder       | There is no event log in folder
          """)
  void whatIsNoLogGetsOneLine(String name, String cause) throws Exception {
    for (String ending : List.of("", ".zstd", ".lz4", ".snappy", ".lzf")) {
      Files.writeString(directory.resolve("text" + ending), "26/01/02 INFO Running Spark\n");
    }
    Files.createFile(directory.resolve("empty"));
    Files.createDirectory(directory.resolve("folder"));
    Files.writeString(directory.resolve("other.json"), "[{\"Event\":\"none\"}]");
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(directory.resolve("renamed")))) {
      out.write(String.join("\n", smallBlocks("app-1").lines).getBytes(UTF_8));
    }

    Result result = Command.run(directory, "estimate " + name);

    assertThat(result.err()).startsWith("error: ").contains(cause).hasLineCount(1);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
  }
}
