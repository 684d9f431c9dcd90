package io.millrace.tools.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Await;
import io.millrace.tools.doctor.Finding.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A shell stands for the child. Its last argument, {@code $0}, is the file of findings. */
class ProbeProcessTest {

  @Test
  void blamesACrashOnTheCheckThatWasUnderWay() throws InterruptedException {
    String loaded = Finding.ok("library", "Loaded.").toJson();

    List<Finding> findings =
        probe("echo '%s' >\"$0\"; exit 134".formatted(loaded), Duration.ofMinutes(1));

    assertThat(findings)
        .extracting(Finding::status)
        .containsExactly(Status.OK, Status.PROBLEM, Status.SKIPPED, Status.SKIPPED);
    assertThat(findings.get(1).detail()).contains("crashed, with status 134");
    assertThat(findings.get(1).cure()).isNotEmpty();
  }

  @Test
  void endsAChildThatHangs() throws InterruptedException {
    List<Finding> findings = probe("exec sleep 600", Duration.ofSeconds(1));

    assertThat(findings.get(0).isProblem()).isTrue();
    assertThat(findings.get(0).detail()).contains("did not end within 1 s");
    Await.until(
        "the child is gone",
        () ->
            ProcessHandle.current()
                .children()
                .noneMatch(child -> child.info().commandLine().orElse("").endsWith("sleep 600")));
  }

  private static List<Finding> probe(String script, Duration patience) throws InterruptedException {
    return ProbeProcess.run(jvmOptions -> List.of("sh", "-c", script), patience);
  }
}
