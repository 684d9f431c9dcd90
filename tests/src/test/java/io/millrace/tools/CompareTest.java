package io.millrace.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.tools.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompareTest {
  private static final String OURS =
      "'spark.shuffle.manager':'io.millrace.spark.UcxShuffleManager'";

  @TempDir Path directory;

  @Test
  void pairsStagesThatChangedPlacesAndIgnoresWhatAlwaysDiffers() throws Exception {
    new Log(
            "app-1",
            "'spark.app.id':'app-1','spark.driver.host':'a','spark.yarn.submission.id':'1',"
                + "'spark.master':'spark://10.0.0.1:7077','spark.out':'/tmp/app-1/20261230-1200'")
        .job("join", 8000, 5, Log.writes(3 << 20, 1))
        .job("join", 2000, 7, ",'Input Metrics':{'Bytes Read':30000000}")
        .end()
        .write(directory.resolve("before"));
    new Log(
            "app-2",
            "'spark.app.id':'app-2','spark.shuffle.ucx.memory':'1g','spark.driver.host':'b','spark.yarn.submission.id':'2',"
                + "'spark.master':'spark://10.0.0.2:7077','spark.out':'/tmp/app-2/20261231-0900',"
                + OURS)
        .job("join", 1000, 7, ",'Input Metrics':{'Bytes Read':30000002}")
        .job("join", 2000, 5, Log.writes(1 << 20, 1))
        .end()
        .write(directory.resolve("after"));

    Result result = Command.run(directory, "compare before after");

    assertThat(result.out())
        .containsPattern("time +10.0 s +3.0 s +3.33x")
        .containsPattern("shuffle written +3.0 MiB +1.0 MiB +3.00x")
        .containsPattern("0 > 1 +4.00x +8.0 s > 2.0 s")
        .containsPattern("1 > 0 +2.00x")
        .doesNotContain("warning");
  }

  /** Each run is the seconds of a scan, of a shuffle, and of that shuffle on the processor. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 10 10, 2 11 11, 2 9 9  | 2 6 6, 2 7 7, 2 6 6     | faster, at 1.50x (1.22x to 1.63x).
          2 6 6, 2 7 7, 2 6 6      | 2 10 10, 2 11 11, 2 9 9 | slower, at 0.67x (0.62x to 0.82x).
          2 10 10, 2 13 13, 2 7 7  | 2 6 6, 2 8 8, 2 6 6     | too noisy to tell. The sides differ no more
          4 12 12, 4 12 12, 4 12 12 | 2 6 6, 2 6 6, 2 6 6    | too noisy to tell. Stages without a shuffle or a sort ran at 2.00x
          2 12 4, 2 12 4, 2 12 4   | 2 7 6, 2 7 6, 2 7 6     | too noisy to tell. The tasks' processor time and their waits for the shuffle give 0.75x
          2 10 10                  | 2 5 5                   | faster, at 1.71x.
          2 10 10                  | 2 8 8                   | too noisy to tell. So few runs
          0 10 10                  | 0 5 5                   | too noisy to tell. Nothing shows
          """)
  void givesAVerdict(String before, String after, String verdict) throws Exception {
    writeRuns("before", "", before);
    writeRuns("after", OURS, after);

    assertThat(Command.run(directory, "compare before after").out())
        .startsWith("Verdict: " + verdict)
        .doesNotContain("warning");
  }

  @Test
  void givesNoVerdictOnTwoRunsOfStockSpark() throws Exception {
    writeRuns("logs", "", "2 13 13, 2 6 6");

    assertThat(Command.run(directory, "compare --before logs/0 --after logs/1").out())
        .startsWith("Verdict: too noisy to tell. Neither side ran on Millrace");
    assertThat(Command.run(directory, "compare logs").status()).isEqualTo(2);
  }

  /** The runs after have half the input, or die before their second job, or are not all ours. */
  @ParameterizedTest
  @CsvSource({
    "500, true, 3, 'The faster side handled 25% fewer rows'",
    "1000, false, 3, 'The faster side handled 50% fewer rows'",
    "1000, true, 1, The runs of one side did not all have the same shuffle"
  })
  void givesNoVerdictOnRunsThatAreNotAlike(long rows, boolean ends, int ours, String why)
      throws Exception {
    String shuffle = Log.writes(3 << 20, 0);
    for (int run = 0; run < 3; run++) {
      new Log("app-" + run, "")
          .job("first", 8000, 1000, shuffle)
          .job("second", 8000, 1000, shuffle)
          .end()
          .write(directory.resolve("before/" + run));
      Log after = new Log("app-" + run, run < ours ? OURS : "").job("first", 4000, rows, shuffle);
      (ends ? after.job("second", 4000, 1000, shuffle) : after)
          .end()
          .write(directory.resolve("after/" + run));
    }

    assertThat(Command.run(directory, "compare before after").out())
        .startsWith("Verdict: too noisy to tell. " + why);
    assertThat(Command.run(directory, "compare after before").out())
        .startsWith("Verdict: too noisy to tell. " + why);
  }

  @Test
  void givesNoRatioOfTimesThatItShowsAsZero() throws Exception {
    new Log("app-1", "").job("scan", 25, 5, "").end().write(directory.resolve("before"));
    new Log("app-2", OURS).job("scan", 4, 5, "").end().write(directory.resolve("after"));

    assertThat(Command.run(directory, "compare before after").out())
        .containsPattern("time +0.0 s +0.0 s +-\n")
        .containsPattern("0 > 0 +- +0.0 s");
  }

  private void writeRuns(String side, String settings, String runs) throws Exception {
    int run = 0;
    for (String figures : runs.split(",", -1)) {
      long[] seconds = Stream.of(figures.strip().split(" ")).mapToLong(Long::parseLong).toArray();
      String own = "'spark.scratch':'%s%d'%s".formatted(side, run, settings.isEmpty() ? "" : ",");
      new Log("app-" + run, (runs.contains(",") ? own : "") + settings)
          .job("scan", seconds[0] * 1000, 5, "")
          .job(
              "join",
              seconds[1] * 1000,
              7,
              Log.writes(3 << 20, 0) + ",'Executor CPU Time':" + seconds[2] * 1_000_000_000)
          .end()
          .write(directory.resolve(side + "/" + run++));
    }
  }

  @Test
  void namesAStageByItsOperators() throws Exception {
    new Log("app-1", "").sorting("a ASC NULLS FIRST", 1).end().write(directory.resolve("log"));

    assertThat(Command.run(directory, "compare log log").out())
        .containsPattern("0 > 0 .* Sort, Window\n");
  }

  @Test
  void warnsOfEachDifferenceBesidesTheShuffle() throws Exception {
    new Log("app-1", "'spark.executor.cores':'4'")
        .job("scan", 1000, 5, "")
        .job("gone", 1000, 1, "")
        .write(directory.resolve("before"));
    new Log("app-2", "'spark.shuffle.ucx.enabled':'false'," + OURS)
        .job("scan", 1000, 6, "")
        .job("new", 1000, 2, "")
        .end()
        .write(directory.resolve("after"));

    assertThat(Command.run(directory, "compare before after").out().lines())
        .filteredOn(line -> line.startsWith("warning: "))
        .containsExactly(
            "warning: before: It ends before its application does.",
            "warning: The inputs differ: 6 rows in 0 bytes, then 8 rows in 0 bytes.",
            "warning: spark.executor.cores differs: 4, then not set.",
            "warning: The row counts differ in these stages of the first run: 0.",
            "warning: These stages of the first run have no match: 1.",
            "warning: These stages of the second run have no match: 1.");
  }

  @Test
  void aTaskThatRanTwiceCountsItsRowsAndBytesOnce() throws Exception {
    new Log("app-1", "")
        .job("scan", 1000, 5, Log.writes(3 << 20, 1))
        .recomputed()
        .end()
        .write(directory.resolve("before"));
    new Log("app-2", OURS)
        .job("scan", 1000, 5, Log.writes(1 << 20, 1))
        .end()
        .write(directory.resolve("after"));

    assertThat(Command.run(directory, "compare before after").out())
        .containsPattern("shuffle written +3.0 MiB +1.0 MiB")
        .doesNotContain("warning");
  }

  @Test
  void readsThePathsOfASummaryInTheFirstFormat() throws Exception {
    Files.copy(Path.of("src/test/resources/event-logs/sample-1"), directory.resolve("log"));

    assertThat(Command.run(directory, "compare log log --json").out())
        .contains(
            "\"bytesByPath\":{\"Spark's fetcher\":18539,\"local\":37081}",
            "\"fallbacks\":{\"PEER_WITHOUT_UCX\":2}");
  }
}
