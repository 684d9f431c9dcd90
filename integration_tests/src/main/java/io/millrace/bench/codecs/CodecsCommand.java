package io.millrace.bench.codecs;

import io.millrace.tools.options.Converters;
import io.millrace.tools.options.Mistake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs {@link CodecBenchmark} for each contestant. */
@Command(
    name = "codecs",
    description = "Measures the bytes that each codec stores for captured blocks, and its time.",
    sortOptions = false,
    showDefaultValues = true,
    footer = {"", "JMH's own log goes to standard error."})
public final class CodecsCommand implements Callable<Integer> {
  @Parameters(paramLabel = "CAPTURE", description = "A directory from 'ci/bench capture'.")
  Path capture;

  @Option(
      names = "--codecs",
      split = ",",
      paramLabel = "NAME",
      converter = ToContestant.class,
      description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Contestant> contestants = EnumSet.allOf(Contestant.class);

  @Option(
      names = "--iterations",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "The samples of each fork. Half as many, and one, come first as a warm-up.")
  int iterations = 5;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Converters.Time.class,
      defaultValue = "1500ms",
      description = "The least time of an iteration, which makes whole passes.")
  Duration duration;

  @Option(
      names = "--forks",
      paramLabel = "N",
      converter = Converters.FewCount.class,
      description = "The JVMs behind each figure.")
  int forks = 1;

  @Override
  public Integer call() throws IOException {
    if (!Files.isDirectory(capture)) {
      throw new Mistake("There is no directory " + capture + ".");
    }
    Corpus corpus = Corpus.read(capture);
    if (corpus.blocks().isEmpty()) {
      throw new Mistake(capture + " has no blocks. 'ci/bench capture' makes them.");
    }
    CodecsReport report = new CodecsReport(corpus.blocks().size(), corpus.bytes());
    for (Contestant contestant : contestants) {
      try (BlockCodec codec = contestant.open()) {
        long stored = corpus.store(codec).stream().mapToLong(block -> block.length).sum();
        report.add(contestant, stored, time(contestant, "encode"), time(contestant, "decode"));
      }
    }
    report.print(System.out);
    return ExitCode.OK;
  }

  private Result<?> time(Contestant contestant, String method) throws IOException {
    TimeValue time = TimeValue.milliseconds(duration.toMillis());
    Options options =
        new OptionsBuilder()
            .include(CodecBenchmark.class.getName() + "." + method)
            .param("capture", capture.toString())
            .param("contestant", contestant.name())
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.MILLISECONDS)
            .forks(forks)
            .warmupIterations(iterations / 2 + 1)
            .warmupTime(time)
            .measurementIterations(iterations)
            .measurementTime(time)
            .shouldFailOnError(true)
            .build();
    var log = OutputFormatFactory.createFormatInstance(System.err, VerboseMode.NORMAL);
    try {
      return new Runner(options, log).runSingle().getPrimaryResult();
    } catch (RunnerException e) {
      throw new IOException("JMH could not measure " + contestant + ": " + e.getMessage());
    }
  }

  static final class ToContestant implements ITypeConverter<Contestant> {
    @Override
    public Contestant convert(String text) {
      return Converters.oneOf(Contestant.values(), text);
    }
  }
}
