package io.millrace.tools.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.tools.path.DataPath;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A {@link ChildServer}, as its parent sees it. It ends when its input does. */
public final class ServerProcess implements Closeable {
  private final Process process;
  private final Path addressFile;

  ServerProcess(List<String> words, Path addressFile) throws IOException {
    List<String> command = new ArrayList<>(words);
    command.add(ChildServer.OPTION + "=" + addressFile);
    this.addressFile = addressFile;
    this.process =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.INHERIT)
            .redirectError(Redirect.INHERIT)
            .start();
  }

  /** Waits until it serves. */
  public String address() throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (!Files.exists(addressFile)) {
      boolean ended = process.waitFor(20, TimeUnit.MILLISECONDS) && !Files.exists(addressFile);
      if (ended || System.nanoTime() - start > DataPath.PATIENCE.toNanos()) {
        throw new IOException(
            "The server %s did not start: %s.".formatted(addressFile.getFileName(), process));
      }
    }
    String told = Files.readString(addressFile);
    if (told.startsWith(ChildServer.FAILED)) {
      throw new IOException(told.substring(ChildServer.FAILED.length()));
    }
    return told;
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public void forget(int shuffleId) throws IOException {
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
