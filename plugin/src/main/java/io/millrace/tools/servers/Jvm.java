package io.millrace.tools.servers;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Further JVMs like this one. */
public final class Jvm {
  private Jvm() {}

  /** Runs a subcommand with this JVM's class path and options, and with {@code options} too. */
  public static List<String> command(
      List<String> options, Class<?> main, String subcommand, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(options);
    // The manifest says the same, but only to java -jar.
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), main.getName(), subcommand));
    command.addAll(arguments);
    return command;
  }
}
