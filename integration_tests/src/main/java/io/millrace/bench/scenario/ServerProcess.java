package io.millrace.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.path.DataPath;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A server in a JVM of its own, with this JVM's options. It ends when its input does. */
final class ServerProcess implements Closeable {
  private final Process process;
  private final Path addressFile;

  /** {@code arguments} start with the main class. */
  ServerProcess(List<String> launcher, List<String> arguments, Path addressFile)
      throws IOException {
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(arguments);
    command.add("--address-file=" + addressFile);
    this.addressFile = addressFile;
    this.process =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.INHERIT)
            .redirectError(Redirect.INHERIT)
            .start();
  }

  /** Waits until it serves. */
  String address() throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (!Files.exists(addressFile)) {
      if (process.waitFor(20, TimeUnit.MILLISECONDS)
          || System.nanoTime() - start > DataPath.PATIENCE.toNanos()) {
        throw new IOException(
            "The server %s did not start: %s.".formatted(addressFile.getFileName(), process));
      }
    }
    return Files.readString(addressFile);
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  void forget(int shuffleId) throws IOException {
    process.getOutputStream().write((shuffleId + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Lets it end by itself if it will, so that a profiler can write its recording. */
  @Override
  public void close() throws IOException {
    try {
      process.getOutputStream().close();
      process.waitFor(10, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      process.destroyForcibly();
    }
  }
}
