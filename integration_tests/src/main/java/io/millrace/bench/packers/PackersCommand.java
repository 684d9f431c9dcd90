package io.millrace.bench.packers;

import java.util.concurrent.Callable;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Runs {@link PackerBenchmark}. */
@Command(
    name = "packers",
    description = "Measures the bit packing of column frames, JavaFastPFOR's, against Parquet's.")
public final class PackersCommand implements Callable<Integer> {
  @Override
  public Integer call() throws RunnerException {
    String name = PackerBenchmark.class.getName();
    new Runner(new OptionsBuilder().include(name).shouldFailOnError(true).build()).run();
    return ExitCode.OK;
  }
}
