package io.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Describes a {@link PeerProcess}. By default it runs on loopback. */
public final class PeerOptions {
  private final List<String> overrides;
  private final List<String> wrapper = new ArrayList<>();
  private final List<String> jvmOptions = new ArrayList<>(List.of("-Xms48m", "-Xmx48m"));
  private final Map<String, String> environment = new HashMap<>();
  private String address = "127.0.0.1";
  private Path files = Path.of("no-files");

  PeerOptions(String... overrides) {
    this.overrides = new ArrayList<>(List.of(overrides));
  }

  /** Runs it on a host, and lets the address choose the device. */
  public PeerOptions on(Host host, String address) {
    this.address = address;
    wrapper.addAll(host.enter());
    overrides.add(0, "devices=");
    return this;
  }

  /** Adds a command that ends by executing the rest. */
  public PeerOptions under(String... command) {
    wrapper.addAll(List.of(command));
    return this;
  }

  public PeerOptions variable(String name, String value) {
    environment.put(name, value);
    return this;
  }

  public PeerOptions jvmOption(String option) {
    jvmOptions.add(option);
    return this;
  }

  public PeerOptions secret(String secret) {
    return jvmOption("-D%s=%s".formatted(PeerMain.SECRET, secret));
  }

  /** Adds the Netty carrier. It then serves nothing but its files. */
  public PeerOptions withNetty() {
    // Sockets looks only at IPv4's.
    return jvmOption("-Djava.net.preferIPv4Stack=true")
        .jvmOption("-D%s=true".formatted(PeerMain.NETTY));
  }

  /** Uses the {@link DirectoryServer} there, in place of peers that it meets. */
  public PeerOptions directory(Path socket, String... timing) {
    overrides.addAll(List.of(timing));
    return jvmOption("-D%s=%s".formatted(PeerMain.DIRECTORY, socket));
  }

  /** Where the shuffle files that it serves lie. */
  public PeerOptions files(Path directory) {
    files = directory;
    return this;
  }

  /** Starts the process, without a transport. */
  public PeerProcess launch() throws IOException {
    List<String> options = new ArrayList<>(jvmOptions);
    options.add("-XX:MaxDirectMemorySize=256m");
    options.add("-D%s=%s".formatted(PeerMain.FILES, files));
    List<String> arguments = Stream.concat(Stream.of(address), overrides.stream()).toList();
    return new PeerProcess(new ChildJvm(wrapper, options, PeerMain.class, environment, arguments));
  }

  /** Starts the process and its transport, which has met some peers. */
  public PeerProcess start(String name, PeerProcess... known) throws IOException {
    PeerProcess peer = launch();
    assertThat(peer.start(name)).isEqualTo(PeerProcess.DONE);
    for (PeerProcess other : known) {
      peer.meet(other);
    }
    return peer;
  }
}
