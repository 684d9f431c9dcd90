package io.millrace.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Host;
import io.millrace.testing.Loopback;
import io.millrace.tools.Command.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
  @TempDir Path directory;

  @Test
  @Tag(Loopback.UCX)
  void passesAHealthyHostAfterARealTransfer() throws Exception {
    Result result = Command.run(directory, "doctor --conf home=" + Loopback.HOME);

    assertThat(result.out())
        .containsPattern("ok +library +UCX 1\\.\\d+\\.\\d+, from /")
        .contains(
            "from " + Loopback.HOME,
            "Fetched and verified 8454144 bytes from a child process, over tcp/lo.")
        .endsWith("This host can run Millrace.\n");
    assertThat(result.status()).isZero();
    assertThat(directory).isDirectoryNotContaining("glob:**/millrace-*");
  }

  @Test
  void tellsAScriptOfAMissingLibraryAndItsCure() throws Exception {
    Result result = Command.run(directory, "doctor --json --conf home=no\"such\"place");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).isEmpty();
    assertThat(result.out())
        .hasLineCount(1)
        .startsWith("{\"checks\":[{")
        .containsPattern("\"library\",\"cure\":\"Install it [^}]*\"status\":\"problem\"}")
        .contains("no\\\"such\\\"place")
        .containsPattern("\\{\"check\":\"transfer\",[^}]*\"status\":\"skipped\"}")
        .endsWith("],\"ok\":false}\n");
  }

  @Test
  void givesTheCureForEachTightLimit() throws Exception {
    try (Host host = new Host()) {
      host.run("mount -t tmpfs -o size=32m tmpfs /dev/shm");
      List<String> wrapper = new ArrayList<>(host.enter());
      wrapper.addAll(List.of("prlimit", "--nofile=512"));

      Result result =
          Command.run(
              wrapper, directory, "doctor --conf sharedMemory=true --conf portRange=41000-41007");

      assertThat(result.out())
          .containsPattern("warning +open-files +The limit is 512.*\n +Cure: .*ulimit -n")
          .containsPattern("warning +shared-memory +/dev/shm has 32 MiB.*\n +Cure: .*--shm-size")
          .containsPattern("warning +ports +Free ports in 41000-41007: 8.*\n +Cure: Widen");
      assertThat(result.status()).as(result.out()).isZero();
    }
  }
}
