package io.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.membership.Descriptor;
import io.millrace.metrics.Counter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A peer in a process of its own, which serves and fetches on command and checks every byte. An
 * outcome is {@link #DONE}, or a failure's cause followed by its message.
 */
public final class PeerProcess implements AutoCloseable {
  public static final String DONE = "DONE";

  private final ChildJvm child;
  private String descriptor = "";

  PeerProcess(ChildJvm child) {
    this.child = child;
  }

  /** Each override is as for {@link Loopback#settings}. */
  public static PeerOptions with(String... overrides) {
    return new PeerOptions(overrides);
  }

  public ChildJvm child() {
    return child;
  }

  public Descriptor descriptor() {
    return Descriptor.fromJson(descriptor);
  }

  public int nettyPort() {
    return descriptor().nettyPort();
  }

  /** Starts a transport, and returns {@link #DONE} or the reason why it could not. */
  public String start(String name) throws IOException {
    String answer = child.ask("start " + name);
    if (!answer.startsWith("{")) {
      return answer;
    }
    descriptor = answer;
    return DONE;
  }

  public void closeTransport() throws IOException {
    tell("close");
  }

  /** Lists a peer in this one's directory. */
  public void meet(PeerProcess other) throws IOException {
    tell("meet - " + other.descriptor);
  }

  /** Fetches from a peer that this one has met, and returns the outcome. */
  public String fetch(PeerProcess server, Blocks blocks) throws IOException {
    return child.ask("fetch %s %s".formatted(server.descriptor().name(), blocks));
  }

  public void fetchAll(PeerProcess server) throws IOException {
    assertThat(fetch(server, Blocks.FEW)).isEqualTo(DONE);
  }

  /** As {@link #fetch}, for {@link #awaitFetch} to give the outcome. */
  public void startFetch(PeerProcess server, Blocks blocks) throws IOException {
    tell("begin %s %s".formatted(server.descriptor().name(), blocks));
  }

  public String awaitFetch() throws IOException {
    return child.ask("outcome");
  }

  /** Tries until the back-off is over and a fetch succeeds. */
  public void reconnect(PeerProcess server) {
    Await.until("a fetch succeeds", () -> fetch(server, Blocks.FEW).equals(DONE));
  }

  /** Keeps fetching on several threads until a fetch fails. Returns once bytes flow. */
  public void startLoad(PeerProcess server, Blocks blocks) throws IOException {
    tell("load %s %s".formatted(server.descriptor().name(), blocks));
  }

  /** Waits for a load to fail, and returns that outcome. */
  public String awaitLoad(PeerProcess server) throws IOException {
    return child.ask("end " + server.descriptor().name());
  }

  /** Ends a load, and returns the failure that came first, or {@link #DONE}. */
  public String stopLoad(PeerProcess server) throws IOException {
    return child.ask("stop " + server.descriptor().name());
  }

  public void forgetShuffle(int shuffle) throws IOException {
    tell("forget " + shuffle);
  }

  /** Breaks all of this peer's connections. */
  public void cut() throws IOException {
    assertThat(number("cut")).as("connections cut").isPositive();
  }

  /** Breaks this peer's connection to a server's port, if it has one. */
  public void cut(int port) throws IOException {
    number("cut " + port);
  }

  /** Its established TCP sockets. */
  public long connections() throws IOException {
    return number("connections");
  }

  /** The ports that it listens on: one for each worker. */
  public List<Integer> ports() throws IOException {
    return Pattern.compile("\\d+")
        .matcher(child.ask("ports"))
        .results()
        .map(port -> Integer.valueOf(port.group()))
        .toList();
  }

  public String transports() throws IOException {
    return child.ask("transports");
  }

  public long counter(Counter counter) throws IOException {
    return number(counter.name());
  }

  /** The readers that it holds a session for. */
  public long readers() throws IOException {
    return number("readers");
  }

  public long windowsInUse() throws IOException {
    return number("windows");
  }

  public double lockedMib() throws IOException {
    return Files.readAllLines(Path.of("/proc/%d/status".formatted(child.process().pid()))).stream()
        .filter(line -> line.startsWith("VmPin:"))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
        .sum();
  }

  /** After a garbage collection. */
  public long allocatedBytes() throws IOException {
    return number("allocated");
  }

  public void awaitFullPool() {
    Await.until("the pool is full again", () -> windowsInUse() == 0);
  }

  /** Waits for a second in which the whole process uses at most 1% of a core. */
  public void awaitSleep() {
    Await.until(
        "every thread sleeps",
        () -> {
          Duration before = cpu();
          Thread.sleep(1000);
          return cpu().minus(before).toMillis() <= 10;
        });
  }

  /** Checks that the pool is full, and that the process ends well. */
  public void finish() throws InterruptedException {
    awaitFullPool();
    assertThat(child.finish()).as("the exit status").isZero();
  }

  /** Kills the process. */
  @Override
  public void close() {
    child.close();
  }

  private Duration cpu() {
    return child.process().info().totalCpuDuration().orElseThrow();
  }

  private long number(String command) throws IOException {
    return Long.parseLong(child.ask(command));
  }

  private void tell(String command) throws IOException {
    assertThat(child.ask(command)).as(command).isEqualTo(DONE);
  }
}
