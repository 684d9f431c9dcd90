package io.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * A network and mount namespace that stands for one host. It has no way out, and goes away with its
 * last process. A user other than root gets a user namespace too.
 */
public final class Host implements AutoCloseable {
  private static final boolean ROOT = new UnixSystem().getUid() == 0;

  /** UCX looks for devices in /sys, which must be this namespace's own. */
  private static final String HOLD =
      "PATH=$PATH:/usr/sbin; mount -t sysfs sysfs /sys && ip link set lo up && echo up && exec cat";

  private final Process holder;

  public Host() throws IOException {
    this(ROOT ? List.of("unshare") : List.of("unshare", "--user", "--map-root-user"));
  }

  private Host(List<String> unshare) throws IOException {
    holder = start(with(unshare, "--net", "--mount", "sh", "-c", HOLD));
    assertThat(holder.inputReader(UTF_8).readLine())
        .as("A namespace needs root, or a kernel that allows user namespaces")
        .isEqualTo("up");
  }

  /** Makes a host that this one can be {@link #wire}d to. */
  public Host neighbour() throws IOException {
    return new Host(with(enter(), "unshare"));
  }

  /** Joins two hosts by a device of this name on each, with addresses in one /24. */
  public void wire(String device, String address, Host other, String otherAddress)
      throws IOException {
    run(
        "ip link add name %s type veth peer name %s netns %d"
            .formatted(device, device, other.holder.pid()));
    String up = "ip address add %s/24 dev %s && ip link set dev %s up";
    run(up.formatted(address, device, device));
    other.run(up.formatted(otherAddress, device, device));
    // UCX ignores a device that has no carrier yet.
    for (Host host : List.of(this, other)) {
      Await.until(
          device + " is up", () -> host.run("ip link show dev " + device).contains("state UP"));
    }
  }

  /** Runs a shell script on this host, and returns its output. */
  public String run(String script) throws IOException {
    Process shell = start(with(enter(), "sh", "-ec", "PATH=$PATH:/usr/sbin; " + script));
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.onExit().join().exitValue()).as(script).isZero();
    return output;
  }

  /** The words that make a command run on this host. */
  public List<String> enter() {
    List<String> words = List.of("nsenter", "--target=" + holder.pid(), "--net", "--mount", "--wd");
    return ROOT ? words : with(words, "--user", "--preserve-credentials");
  }

  @Override
  public void close() {
    holder.destroyForcibly().onExit().join();
  }

  private static List<String> with(List<String> command, String... more) {
    return Stream.concat(command.stream(), Stream.of(more)).toList();
  }

  private static Process start(List<String> command) throws IOException {
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }
}
