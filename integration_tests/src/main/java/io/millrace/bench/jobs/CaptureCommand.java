package io.millrace.bench.jobs;

import static io.millrace.bench.jobs.Checks.require;

import io.millrace.bench.capture.CapturedMap;
import io.millrace.bench.capture.CapturingShuffleManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Saves the blocks that workloads shuffle. */
@Command(
    name = "capture",
    description =
        "Runs workloads once on stock Spark in this process, and saves the uncompressed blocks of"
            + " their SQL shuffles for 'ci/bench codecs'.",
    sortOptions = false,
    showDefaultValues = true,
    footer = {"", "Example:", "  ci/bench capture --workloads tpcds blocks"})
public final class CaptureCommand implements Callable<Integer> {
  @Parameters(paramLabel = "CAPTURE", description = "The directory for the blocks.")
  Path directory;

  @Mixin WorkloadOptions workloads = new WorkloadOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    require(
        workloads.named != null || workloads.table != null,
        "Say what to capture, with --workloads or --table.");
    require(!Files.isRegularFile(directory), directory + " is not a directory.");
    require(
        !Files.exists(directory) || CapturedMap.files(directory).isEmpty(),
        directory + " holds a capture already. Delete it, or name another directory.");
    Inputs inputs = workloads.provideInputs();
    Files.createDirectories(directory);
    // As many cores as the jobs benchmark has, so that the blocks are the same.
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.shuffle.manager", CapturingShuffleManager.class.getName())
            .getOrCreate()) {
      Sessions sessions = new Sessions(spark);
      for (Workload workload : workloads.chosen()) {
        for (Job job : workload.jobs(inputs)) {
          job.run(sessions.of(job));
          var manager = (CapturingShuffleManager) SparkEnv.get().shuffleManager();
          long bytes = manager.save(directory, job.name());
          System.out.printf(Locale.ROOT, "%-16s %9.2f MB of rows%n", job.name(), bytes / 1e6);
        }
      }
    }
    return ExitCode.OK;
  }
}
