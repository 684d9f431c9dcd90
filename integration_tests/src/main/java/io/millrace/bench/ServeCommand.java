package io.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.path.DataPath;
import io.millrace.bench.path.PathName;
import io.millrace.bench.path.RmaTarget;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * The other process of the transport benchmark. Each line of its input names a shuffle that was
 * deleted. The input ends when the parent does, however it dies, and that ends this process.
 */
@Command(name = "serve", hidden = true)
final class ServeCommand implements Callable<Integer> {
  @Option(names = "--path", required = true)
  PathName path;

  @Option(names = "--host", required = true)
  InetAddress host;

  @Option(names = "--address-file", required = true)
  Path addressFile;

  @Option(names = "--rma-bytes", description = "Offers this much memory, in place of the files.")
  int rmaBytes;

  @Option(names = "--conf")
  Map<String, String> configuration = new HashMap<>();

  @Override
  public Integer call() throws IOException {
    try (DataPath.Server server = start()) {
      Path draft = Files.writeString(Path.of(addressFile + ".draft"), server.address());
      Files.move(draft, addressFile, StandardCopyOption.ATOMIC_MOVE);
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> server.forget(Integer.parseInt(line)));
    }
    return ExitCode.OK;
  }

  private DataPath.Server start() throws IOException {
    return rmaBytes > 0
        ? new RmaTarget(path, configuration, host, rmaBytes)
        : TransportCommand.path(path, configuration, host).serve(addressFile.getParent());
  }
}
