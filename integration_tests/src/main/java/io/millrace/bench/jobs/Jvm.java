package io.millrace.bench.jobs;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What other processes inherit from this one. */
final class Jvm {
  private Jvm() {}

  /** Runs a class with this JVM's options, and with its class path after {@code first}. */
  static ProcessBuilder command(List<Path> first, Class<?> main, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options());
    command.addAll(List.of("-cp", join(Stream.concat(first.stream(), classPath()))));
    command.add(main.getName());
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }

  static List<String> options() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments();
  }

  static Path ownClasses() {
    return Path.of(
        URI.create(Jvm.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /** Millrace and the benchmark, after {@code first}. */
  static String classPathWithoutSpark(List<Path> first) {
    Stream<Path> own = classPath().filter(entry -> !entry.getParent().endsWith("jars"));
    return join(Stream.concat(first.stream(), own));
  }

  private static Stream<Path> classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(entry -> Path.of(entry).toAbsolutePath());
  }

  private static String join(Stream<Path> entries) {
    return entries.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }
}
