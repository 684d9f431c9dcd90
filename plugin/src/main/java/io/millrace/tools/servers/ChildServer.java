package io.millrace.tools.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.tools.options.Console;
import io.millrace.tools.path.DataPath;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * The inside of a {@link ServerProcess}. Each line of its input names a shuffle to forget. The
 * input ends when the parent does, however it dies, and that ends this process.
 */
@SuppressWarnings("NullAway.Init") // picocli fills the option in.
public final class ChildServer {
  static final String OPTION = "--address-file";

  /** In the address file, this starts the reason why there is no address. */
  static final String FAILED = "failed: ";

  public interface Starter {
    DataPath.Server serve(Path directory) throws IOException;
  }

  @Option(names = OPTION, required = true)
  Path addressFile;

  /** Returns the exit code. */
  public int run(Starter starter) throws IOException {
    DataPath.Server server;
    try {
      server = starter.serve(requireNonNull(addressFile.getParent()));
    } catch (IOException e) {
      tell(FAILED + Console.describe(e));
      return ExitCode.SOFTWARE;
    }
    try (server) {
      tell(server.address());
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> server.forget(Integer.parseInt(line)));
    }
    return ExitCode.OK;
  }

  private void tell(String text) throws IOException {
    Path draft = Files.writeString(Path.of(addressFile + ".draft"), text);
    Files.move(draft, addressFile, StandardCopyOption.ATOMIC_MOVE);
  }
}
