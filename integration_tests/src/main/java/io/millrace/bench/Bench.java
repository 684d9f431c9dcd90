package io.millrace.bench;

import io.millrace.bench.jobs.JobsCommand;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code ci/bench}. */
@Command(
    name = "ci/bench",
    description = "Measures Millrace against stock Spark.",
    subcommands = {TransportCommand.class, JobsCommand.class, ServeCommand.class})
public final class Bench {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Bench() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Bench())
            .setParameterExceptionHandler(Bench::onMistake)
            .setExecutionExceptionHandler(Bench::onFailure)
            .execute(arguments));
  }

  private static int onMistake(ParameterException mistake, String[] arguments) {
    CommandLine command = mistake.getCommandLine();
    command
        .getErr()
        .printf(
            "error: %s%nSee %s --help.%n",
            mistake.getMessage(), command.getCommandSpec().qualifiedName());
    return ExitCode.USAGE;
  }

  /** Only a bug deserves a stack trace. */
  private static int onFailure(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    if (!(failure instanceof IOException)) {
      throw failure;
    }
    command
        .getErr()
        .println(
            "error: " + (failure.getClass() == IOException.class ? failure.getMessage() : failure));
    return ExitCode.SOFTWARE;
  }
}
