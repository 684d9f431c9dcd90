package io.millrace.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.tools.Command.Result;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Event logs as they really are, through {@code estimate}. */
class LogReadingTest {
  @TempDir Path directory;

  private static Log smallBlocks(String id) {
    return new Log(id, "").smallBlocks();
  }

  private JsonNode only(String path) throws Exception {
    JsonNode all = Command.json(directory, "estimate " + path).get("applications");
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  private JsonNode only(Log log) throws Exception {
    log.end().write(directory.resolve("log"));
    return only("log");
  }

  private static byte[] bytes(List<String> lines) {
    return (String.join("\n", lines) + "\n").getBytes(UTF_8);
  }

  @Test
  void takesTheFilesThatDatabricksRollsAsOneApplicationAndMissesALostOne() throws Exception {
    List<String> lines = smallBlocks("app-1").end().lines;
    List<String> names =
        List.of("eventlog-2024-03-01--10-00.gz", "eventlog-2024-03-01--11-00.gz", "eventlog");
    Path folder = Files.createDirectory(directory.resolve("7312"));
    for (int i = 0; i < names.size(); i++) {
      OutputStream file = Files.newOutputStream(folder.resolve(names.get(i)));
      try (OutputStream out = i < 2 ? new GZIPOutputStream(file) : file) {
        String start =
            "{'Event':'DBCEventLoggingListenerMetadata','Spark Version':'3.4.1','Rollover Number':%d}";
        out.write(bytes(List.of(start.formatted(i).replace('\'', '"'))));
        out.write(bytes(lines.subList(Math.max(1, 4 * i), 4 * i + 4)));
      }
    }

    assertThat(only("7312").toString())
        .contains("\"needs\":[\"Spark 3.5\"]", "\"busySeconds\":20.0,", "\"warnings\":[]");
    assertThat(Command.json(directory, "compare 7312 7312").at("/before/seconds")).hasSize(1);

    Files.delete(folder.resolve(names.get(1)));
    assertThat(only("7312").get("warnings").toString()).contains("files are missing");
  }

  @Test
  void readsTheZipOfAHistoryServer() throws Exception {
    List<String> lines = smallBlocks("app-1").end().lines;
    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(directory.resolve("eventLogs-app-1.ZIP")))) {
      zip.putNextEntry(new ZipEntry("eventlog_v2_app-1/"));
      zip.putNextEntry(new ZipEntry("eventlog_v2_app-1/appstatus_app-1"));
      zip.putNextEntry(new ZipEntry("eventlog_v2_app-1/events_2_app-1"));
      zip.write(bytes(lines.subList(5, lines.size())));
      zip.putNextEntry(new ZipEntry("eventlog_v2_app-1/events_1_app-1"));
      zip.write(bytes(lines.subList(0, 5)));
    }

    assertThat(only("eventLogs-app-1.ZIP").toString())
        .contains("\"busySeconds\":20.0,", "\"warnings\":[]");
  }

  private static Log startedAt(long millis, String id) {
    Log log = smallBlocks(id);
    log.lines.set(2, log.lines.get(2).replace("}", ",\"Timestamp\":" + millis + "}"));
    return log;
  }

  @Test
  void countsCopiesOfALogOnceByTheFullestButEachAttemptOfAnApplication() throws Exception {
    startedAt(1, "app-1").write(directory.resolve("logs/a/app-1_1.inprogress"));
    startedAt(1, "app-1").end().write(directory.resolve("logs/b/app-1_1"));
    startedAt(2, "app-1").end().write(directory.resolve("logs/b/app-1_2"));

    Result result = Command.run(directory, "estimate logs ./logs/b");

    assertThat(result.out()).contains("In all, 2 applications").doesNotContain("warning");
    assertThat(result.err())
        .startsWith("skipped: logs/a/app-1_1.inprogress is of the same run as logs/b/app-1_1.")
        .hasLineCount(3);
  }

  @Test
  void refusesAFileOfSeveralApplications() throws Exception {
    Log log = smallBlocks("app-1").end();
    log.lines.addAll(smallBlocks("app-2").end().lines);
    log.write(directory.resolve("all"));

    assertThat(Command.run(directory, "estimate all").err())
        .startsWith("error: all holds several applications.");
  }

  @Test
  void readsAPipeThatIsNamedToItsEnd() throws Exception {
    Log log = smallBlocks("app-1");
    log.lines.addAll(3, Collections.nCopies(20_000, "{\"Event\":\"another\"}"));
    Path file = log.end().write(directory.resolve("log"));
    List<String> piped = List.of("sh", "-c", "cat \"$0\" | \"$@\"", file.toString());

    assertThat(Command.run(piped, directory, "estimate /dev/stdin --json").out())
        .contains("\"busySeconds\":20.0,", "\"warnings\":[]");
  }

  @Test
  void saysWhenItCannotKnowWhatAnApplicationRanOn() throws Exception {
    Log log = smallBlocks("app-1");
    log.lines.remove(1);

    assertThat(only(log).get("warnings").toString()).contains("It lacks its settings");
  }

  @ParameterizedTest
  @CsvSource({
    "spark.sql.extensions, org.apache.comet.CometSparkSessionExtensions, Comet",
    "spark.databricks.clusterUsageTags.effectiveSparkVersion, 11.3.x-photon-scala2.12, Photon"
  })
  void knowsAnEngineThatHasNoPlugin(String key, String value, String engine) throws Exception {
    Log log = new Log("app-1", "'%s':'%s'".formatted(key, value)).smallBlocks();

    assertThat(only(log).get("ranOn").asText()).isEqualTo(engine);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"{\"Event\":\"SparkListenerTaskEnd\",\"Task Info\":{\"Lau", "\0\0\0\0x", "7"})
  void skipsABadLineAndReadsOn(String bad) throws Exception {
    Log log = smallBlocks("app-1");
    log.lines.add(3, bad);

    JsonNode estimate = only(log);

    assertThat(estimate.get("busySeconds").asInt()).isEqualTo(20);
    assertThat(estimate.get("warnings").toString())
        .isEqualTo("[\"Line 4 of log is damaged, and was skipped.\"]");
  }

  @Test
  void readsPastAHugeAccumulator() throws Exception {
    Log log =
        new Log("app-1", "").job("map", 10_000, 1, Log.writes(100 << 20, 1, 1 << 24), 400 << 20);
    String huge = "[{\"Name\":\"seen\",\"Value\":\"" + "x".repeat(21_000_000) + "\"},{";
    log.lines.set(5, log.lines.get(5).replace("[{", huge));

    JsonNode estimate = only(log);

    assertThat(estimate.get("warnings")).isEmpty();
    assertThat(estimate.at("/bytesSaved/low").asLong()).isPositive();
  }

  @Test
  void countsTheTimeOfAStageInWhichEveryTaskFailed() throws Exception {
    Log log = smallBlocks("app-1").task(7, 0, "ExceptionFailure", 5000, "");

    assertThat(only(log).toString()).contains("\"busySeconds\":25.0,\"taskSeconds\":25.0,");
  }

  @Test
  void countsAResubmittedTaskOnce() throws Exception {
    Log log = smallBlocks("app-1");
    log.lines.add(5, log.lines.get(4).replace("Success", "Resubmitted"));

    assertThat(only(log).get("taskSeconds").asInt()).isEqualTo(20);
  }

  @Test
  void callsNoIdleTimeBusyWhereTheEndOfAJobOrAQueryWasDropped() throws Exception {
    Log log = new Log("app-1", "").sorting("a ASC NULLS FIRST", 0).smallBlocks();
    log.lines.removeIf(line -> line.matches(".*(ExecutionEnd|JobEnd\",\"Job ID\":1).*"));

    assertThat(only(log).get("busySeconds").asInt()).isEqualTo(30);
  }

  @Test
  void skipsOddFilesOfAFolderInAnyLocaleAndInLittleHeap() throws Exception {
    smallBlocks("app-1").end().write(directory.resolve("logs/app-1"));
    // The bytes of a block of 2 GiB, alone and after the header of a stream.
    String block = "\\377\\377\\377\\377\\7rows";
    String script =
        "echo Notes >\"$(printf 'R\\303\\251sum\\303\\251.txt')\"; mkfifo pipe; echo >broken.zip;"
            + " printf '%1$s' >part.snappy; printf '\\202SNAPPY\\0\\0\\0\\0\\1\\0\\0\\0\\1\\0\\0\\0\\11%1$s' >stream.snappy"
                .formatted(block);
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script);
    assertThat(shell.directory(directory.resolve("logs").toFile()).start().waitFor()).isZero();

    Result result =
        Command.run(
            List.of("env", "LC_ALL=C", "JAVA_TOOL_OPTIONS=-Xmx32m"), directory, "estimate logs");

    assertThat(result.out()).contains("In all, 1 application on");
    assertThat(result.err().lines().skip(1))
        .hasSize(4)
        .allMatch(line -> line.startsWith("skipped: "));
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

    assertThat(Command.run(directory, "estimate logs").out())
        .contains("In all, 3 applications on stock Spark", "shuffled 300.0 MiB.");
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

    Result result = Command.run(directory, "estimate cuts --json");

    assertThat(result.err()).isEmpty();
    assertThat(new ObjectMapper().readTree(result.out()).findValues("warnings"))
        .hasSize(whole.length - 1 - first)
        .allMatch(warnings -> warnings.size() == 1);
    assertThat(result.out()).contains("is cut short or damaged after event 5.", ":104857600,");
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
          renamed      | that of a zip in .zip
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
