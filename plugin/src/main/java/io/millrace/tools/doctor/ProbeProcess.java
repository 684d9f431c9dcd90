package io.millrace.tools.doctor;

import io.millrace.config.Settings;
import io.millrace.tools.doctor.UcxChecks.Check;
import io.millrace.tools.servers.TempDirectories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Runs the {@link UcxChecks} in a child process, and makes a finding of its crash or hang. */
public final class ProbeProcess {
  /** For a failure that names no cure of its own. */
  static final String CURE =
      "Unset any UCX_* variables. If that does not help, install UCX anew, or set %s to another install."
          .formatted(Settings.HOME.key());

  private static final List<Check> CHECKS = List.of(Check.values());

  private ProbeProcess() {}

  /** {@code command} makes the child's command from further options for its JVM. */
  public static List<Finding> run(UnaryOperator<List<String>> command, Duration patience)
      throws InterruptedException {
    List<Finding> findings = new ArrayList<>();
    try {
      Path directory = Files.createTempDirectory("millrace-doctor-");
      Path lines = Files.createFile(directory.resolve("findings"));
      Path log = directory.resolve("output.log");
      List<String> words =
          new ArrayList<>(
              command.apply(
                  List.of(
                      "-XX:ErrorFile=" + directory.resolve("crash-%p.log"),
                      "-XX:-CreateCoredumpOnCrash")));
      words.add(lines.toString());
      Optional<String> accident =
          await(
              new ProcessBuilder(words)
                  .redirectErrorStream(true)
                  .redirectOutput(log.toFile())
                  .start(),
              patience);
      Files.readAllLines(lines).forEach(line -> findings.add(Finding.fromJson(line)));
      Files.delete(lines);
      accident.ifPresent(what -> blame(findings, what));
      if (Files.size(log) > 0 && findings.stream().anyMatch(Finding::isProblem)) {
        pointTo(log, findings);
      } else {
        TempDirectories.delete(directory);
      }
    } catch (IOException e) {
      findings.clear();
      findings.add(
          Finding.problem(
              Check.LIBRARY.toString(),
              "No child process could be run (%s).".formatted(e),
              "Give java a directory that it may write to, with -Djava.io.tmpdir."));
    }
    for (Check check : CHECKS.subList(findings.size(), CHECKS.size())) {
      findings.add(Finding.skipped(check.toString(), "Cure the problem above first."));
    }
    return findings;
  }

  public static List<Finding> skip(String why) {
    return CHECKS.stream()
        .map(check -> Finding.skipped(check.toString(), "Not needed: " + why))
        .toList();
  }

  /** Says what happened to the child, unless it ended well. */
  private static Optional<String> await(Process child, Duration patience)
      throws InterruptedException {
    Runnable kill =
        () -> {
          if (child.isAlive()) {
            child.descendants().forEach(ProcessHandle::destroyForcibly);
            child.destroyForcibly();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(kill));
    if (!child.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      kill.run();
      return Optional.of(
          "The process that tried UCX did not end within %d s.".formatted(patience.toSeconds()));
    }
    return child.exitValue() == 0
        ? Optional.empty()
        : Optional.of(
            "The process that tried UCX crashed, with status %d.".formatted(child.exitValue()));
  }

  /** The check that was under way is at fault; after the last one, the last. */
  private static void blame(List<Finding> findings, String accident) {
    if (findings.stream().noneMatch(Finding::isProblem)) {
      int at = Math.min(findings.size(), CHECKS.size() - 1);
      findings.subList(at, findings.size()).clear();
      findings.add(Finding.problem(CHECKS.get(at).toString(), accident, CURE));
    }
  }

  /** What UCX or a crashing JVM wrote may explain the problem, which is the last finding. */
  private static void pointTo(Path log, List<Finding> findings) {
    Finding last = findings.remove(findings.size() - 1);
    findings.add(
        Finding.problem(
            last.check(), last.detail(), "%s There is more in %s.".formatted(last.cure(), log)));
  }
}
