package io.millrace.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Host;
import io.millrace.tools.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchTest {
  private static final String BRIEF =
      "bench --maps 2 --repetitions 1 --duration 10ms --warm-up 10ms --csv figures.csv";

  @TempDir Path directory;

  @Test
  void measuresTheLinkToAServerThatStartsLater() throws Exception {
    try (Host near = new Host();
        Host far = near.neighbour()) {
      near.wire("link0", "10.0.0.1", far, "10.0.0.2");
      try (Command bench =
          new Command(
              near.enter(),
              directory,
              BRIEF + " --sizes 1k,3m --host 10.0.0.1 --peer-list peers.txt --wait 2min")) {
        bench.awaitProgress("peers.txt does not exist. Trying again");
        try (Command serve =
            new Command(far.enter(), directory, "serve --host 10.0.0.2 --peer-list peers.txt")) {
          Result result = bench.finish();

          assertThat(result.status()).as(result.err()).isZero();
          assertThat(result.err())
              .contains("no authentication", "measuring warm, 3145728 bytes")
              .doesNotContain("UCX  WARN");
          assertThat(figures()).allMatch(row -> row.endsWith(",tcp/link0"));
          assertThat(scenarios()).containsExactly("warm", "latency", "cold", "parallel");
          serve.awaitProgress("MB so far");
        }
      }
    }
  }

  @Test
  void givesUpOnAServerThatHasEnded() throws Exception {
    try (Host host = new Host()) {
      Result served = Command.run(host.enter(), directory, "serve --name gone --lifetime 1s");
      assertThat(served.status()).as(served.err()).isZero();
      Files.writeString(directory.resolve("peers.txt"), served.out());

      Result result = Command.run(host.enter(), directory, "bench --peer-list peers.txt --wait 2s");

      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err())
          .containsPattern("error: Gave up after 2 s\\. .*gone.*Check that 'serve' runs")
          .doesNotContain("\tat ");
    }
  }

  @Test
  void refusesAServerWithOtherSettingsWithoutWaiting() throws Exception {
    try (Command serve =
        new Command(List.of(), directory, "serve --peer-list peers.txt --conf windowSize=2m")) {
      serve.awaitProgress("Serving on 127.0.0.1");

      Result result = Command.run(directory, "bench --peer-list peers.txt --wait 1h");

      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err()).contains("windowSize", "2097152", "1048576").hasLineCount(1);
    }
  }

  @Test
  void readsFilesFromItsOwnChildrenWithoutAList() throws Exception {
    Result result = Command.run(directory, BRIEF + " --sizes 1k --scenarios parallel,idle");

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(figures()).allMatch(row -> row.endsWith(",tcp/lo"));
    assertThat(scenarios()).containsExactly("parallel", "idle");
    assertThat(directory).isDirectoryNotContaining("glob:**/millrace-*");
  }

  private List<String> figures() throws Exception {
    return Files.readAllLines(directory.resolve("figures.csv")).stream().skip(1).toList();
  }

  private List<String> scenarios() throws Exception {
    return figures().stream().map(row -> row.substring(0, row.indexOf(','))).distinct().toList();
  }
}
