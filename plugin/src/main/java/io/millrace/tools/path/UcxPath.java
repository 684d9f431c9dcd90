package io.millrace.tools.path;

import io.millrace.config.Settings;
import io.millrace.membership.Descriptor;
import io.millrace.membership.StaticDirectory;
import io.millrace.serve.ShuffleFiles;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Millrace, through its public API. */
public final class UcxPath implements DataPath {
  private static final AtomicInteger STARTED = new AtomicInteger();

  private final String name;
  private final Pattern transports;
  private final Settings settings;
  private final InetAddress host;

  /** On whatever transport UCX chooses. */
  public UcxPath(Settings settings, InetAddress host) {
    this("ucx", Pattern.compile(".*"), settings, host);
  }

  /** On the {@code transports} that its name stands for, and no others. */
  public UcxPath(String name, Pattern transports, Settings settings, InetAddress host) {
    this.name = name;
    this.transports = transports;
    this.settings = settings;
    this.host = host;
  }

  @Override
  public String name() {
    return name;
  }

  public InetAddress host() {
    return host;
  }

  public TransportBuilder peer(String peerName) {
    return Transport.builder(peerName).host(host).settings(settings);
  }

  @Override
  public Server serve(Path directory) throws IOException {
    ShuffleFiles files = new ShuffleFiles(ShuffleFiles.Locator.in(directory), settings);
    return new UcxServer(builder("server").serve(files).start(), files);
  }

  @Override
  public Reader open(List<String> peers) throws IOException {
    List<Descriptor> descriptors = peers.stream().map(Descriptor::fromJson).toList();
    Transport transport = builder("reader").directory(StaticDirectory.of(descriptors)).start();
    return new UcxReader(transport, descriptors.stream().map(Descriptor::name).toList());
  }

  private TransportBuilder builder(String role) {
    return peer(role + "-" + ProcessHandle.current().pid() + "-" + STARTED.incrementAndGet());
  }

  private record UcxServer(Transport transport, ShuffleFiles files) implements Server {
    @Override
    public String address() {
      return transport.descriptor().toJson();
    }

    @Override
    public void forget(int shuffleId) {
      files.forgetShuffle(shuffleId);
    }

    @Override
    public void close() {
      transport.close();
      files.close();
    }
  }

  private final class UcxReader extends TransportReader {
    private final Transport millrace;

    UcxReader(Transport millrace, List<String> peers) {
      super(name, millrace, peers);
      this.millrace = millrace;
    }

    @Override
    public String transport() throws IOException {
      Set<String> used = millrace.transports();
      if (used.isEmpty() || !used.stream().allMatch(transports.asMatchPredicate())) {
        throw new IOException(
            "The path %s runs on %s, so its figures would mislead. Check UCX_TLS, or leave it out with --paths."
                .formatted(name, used));
      }
      return String.join("+", used);
    }
  }
}
