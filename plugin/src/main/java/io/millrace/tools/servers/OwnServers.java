package io.millrace.tools.servers;

import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shape;
import io.millrace.tools.path.Shuffle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Child processes that serve shuffle files from a temporary directory. */
public final class OwnServers implements Servers {
  private final Function<String, List<String>> command;
  private final Path directory = Files.createTempDirectory("millrace-bench-");
  private final Closer closer = new Closer();
  private final Map<String, List<ServerProcess>> servers = new HashMap<>();
  private int shuffles;
  private int processes;

  /** For the name of a path, {@code command} gives that of a process with a {@link ChildServer}. */
  public OwnServers(Function<String, List<String>> command) throws IOException {
    this.command = command;
    closer.add(() -> TempDirectories.delete(directory));
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  @Override
  public int count() {
    return 2;
  }

  @Override
  public String address(DataPath path, int server) throws IOException, InterruptedException {
    return process(path, server).address();
  }

  @Override
  public Shuffle provide(Shape shape) throws IOException {
    return Shuffle.write(directory, shuffles++, shape);
  }

  @Override
  public void remove(Shuffle shuffle) throws IOException {
    for (Path file : shuffle.files()) {
      Files.delete(file);
    }
    for (ServerProcess server : servers.values().stream().flatMap(List::stream).toList()) {
      server.forget(shuffle.id());
    }
  }

  /** A server of the shuffle files. It starts on first use, and stays warm for later scenarios. */
  public ServerProcess process(DataPath path, int server) throws IOException {
    List<ServerProcess> own = servers.computeIfAbsent(path.name(), unused -> new ArrayList<>());
    while (own.size() <= server) {
      own.add(start(path.name(), List.of()));
    }
    return own.get(server);
  }

  /** Starts a further server, which ends with the others at the latest. */
  public ServerProcess start(String path, List<String> extraArguments) throws IOException {
    List<String> words = new ArrayList<>(command.apply(path));
    words.addAll(extraArguments);
    return closer.add(new ServerProcess(words, directory.resolve(path + "-" + processes++)));
  }

  @Override
  public void close() {
    try {
      closer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
