package io.millrace.tools;

import io.millrace.tools.options.Console;
import io.millrace.tools.options.Mistake;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** A command of subcommands, each of which answers a mistake or a failure with one line. */
public abstract class RootCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  /** Returns the exit code: 0, 1 for a failure, or 2 for a mistake in the arguments. */
  protected final int execute(String[] arguments) {
    CommandLine command = new CommandLine(this).setUsageHelpWidth(100);
    if (arguments.length == 0) {
      command.usage(System.err);
      return ExitCode.USAGE;
    }
    return command
        .setParameterExceptionHandler((e, unused) -> onMistake(e, e.getCommandLine()))
        .setExecutionExceptionHandler(RootCommand::onFailure)
        .execute(arguments);
  }

  private static int onMistake(Exception mistake, CommandLine command) {
    Console.say(
        "error: %s See '%s --help'."
            .formatted(
                Console.sentence(String.valueOf(mistake.getMessage())),
                command.getCommandSpec().qualifiedName()));
    return ExitCode.USAGE;
  }

  /** Only a bug deserves a stack trace. */
  private static int onFailure(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    if (failure instanceof Mistake) {
      return onMistake(failure, command);
    }
    if (failure instanceof IOException unusable) {
      Console.say("error: " + Console.describe(unusable));
      return ExitCode.SOFTWARE;
    }
    throw failure;
  }
}
