package io.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.membership.Descriptor;
import io.millrace.membership.StaticDirectory;
import io.millrace.metrics.Counter;
import io.millrace.transport.Transport;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;

/** A peer named "server" in a process of its own, which serves {@link PatternBlocks}. */
public final class ServerProcess implements AutoCloseable {
  public static final String NAME = "server";

  private final ChildJvm child;
  private final Descriptor descriptor;

  /** Each override is as for {@link Loopback#settings}. */
  public ServerProcess(String... overrides) throws IOException {
    this(Map.of(), overrides);
  }

  public ServerProcess(Map<String, String> environment, String... overrides) throws IOException {
    child = new ChildJvm(ServerProcess.class, environment, List.of(overrides));
    descriptor = Descriptor.fromJson(child.readLine());
  }

  public static void main(String[] overrides) throws IOException {
    try (Transport server = Loopback.peer(NAME, StaticDirectory.of(List.of()), overrides).start()) {
      System.out.println(server.descriptor().toJson());
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String command = commands.readLine(); command != null; command = commands.readLine()) {
        System.out.println(
            command.equals("windows")
                ? server.state().windowsInUse()
                : server.metrics().get(Counter.valueOf(command)));
      }
    }
  }

  public ChildJvm child() {
    return child;
  }

  public Descriptor descriptor() {
    return descriptor;
  }

  /** Starts a peer in this process that knows this server. */
  public Transport reader(String... overrides) throws IOException {
    return Loopback.peer("reader", StaticDirectory.of(List.of(descriptor)), overrides).start();
  }

  public long counter(Counter counter) throws IOException {
    return Long.parseLong(child.ask(counter.name()));
  }

  public void awaitFullPool() {
    Await.until("the server's pool is full again", () -> child.ask("windows").equals("0"));
  }

  @Override
  public void close() {
    child.close();
  }
}
