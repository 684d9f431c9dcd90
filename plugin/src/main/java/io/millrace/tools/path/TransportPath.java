package io.millrace.tools.path;

import io.millrace.carrier.netty.NettyCarrier;
import io.millrace.carrier.netty.NettySettings;
import io.millrace.config.Ports;
import io.millrace.config.Settings;
import io.millrace.membership.Descriptor;
import io.millrace.membership.StaticDirectory;
import io.millrace.serve.Server;
import io.millrace.serve.ShuffleFiles;
import io.millrace.spark.read.Reader;
import io.millrace.tools.options.Mistake;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Millrace's transport, on the Netty carrier if the settings force that, and otherwise on UCX. */
public final class TransportPath implements DataPath {
  private static final AtomicInteger STARTED = new AtomicInteger();

  private final String name;
  private final Pattern transports;
  private final Settings settings;
  private final InetAddress host;
  private final Supplier<NettySettings> sparks;

  /** A transport with its one carrier. */
  public record Peer(Transport transport, @Nullable NettyCarrier netty) implements Closeable {
    @Override
    public void close() {
      transport.close();
      if (netty != null) {
        netty.close();
      }
    }
  }

  /** On whatever transport UCX chooses, and with Spark's defaults. */
  @SuppressWarnings("UnnecessaryLambda") // A method reference would load Spark's classes.
  public TransportPath(Settings settings, InetAddress host) {
    this(
        isNetty(settings) ? "netty-carrier" : "ucx",
        Pattern.compile(".*"),
        settings,
        host,
        () -> NettySettings.defaults());
  }

  /** UCX must run on the {@code transports} that the name stands for, and no others. */
  public TransportPath(
      String name,
      Pattern transports,
      Settings settings,
      InetAddress host,
      Supplier<NettySettings> sparks) {
    this.name = name;
    this.transports = transports;
    this.settings = settings;
    this.host = host;
    this.sparks = sparks;
  }

  public static boolean isNetty(Settings settings) {
    return settings.get(Settings.CARRIER).equals("netty");
  }

  /** Whether the Netty carrier can run in this process. */
  public static boolean hasSparksLibrary() {
    return TransportPath.class.getResource("/org/apache/spark/network/TransportContext.class")
        != null;
  }

  @Override
  public String name() {
    return name;
  }

  public InetAddress host() {
    return host;
  }

  public Peer start(TransportBuilder builder) throws IOException {
    builder.host(host).settings(settings);
    if (!isNetty(settings)) {
      return new Peer(builder.start(), null);
    }
    if (!hasSparksLibrary()) {
      throw new Mistake(
          "The Netty carrier needs Spark's jars. Set SPARK_HOME to an installation of Spark.");
    }
    NettyCarrier netty =
        new NettyCarrier(
            sparks.get(), host.getHostAddress(), Ports.parse(settings.get(Settings.PORT_RANGE)));
    return new Peer(builder.netty(netty, netty.port()).startWithoutUcx(), netty);
  }

  @Override
  public Server serve(Path directory) throws IOException {
    ShuffleFiles files = new ShuffleFiles(ShuffleFiles.Locator.in(directory), settings);
    return new FileServer(start(builder("server").serve(files)), files);
  }

  @Override
  public Reader open(List<String> peers) throws IOException {
    List<Descriptor> descriptors = peers.stream().map(Descriptor::fromJson).toList();
    Peer reader = start(builder("reader").directory(StaticDirectory.of(descriptors)));
    return new TransportReader(this, reader, descriptors.stream().map(Descriptor::name).toList());
  }

  /** See {@link DataPath.Reader#transport}. */
  String transportOf(Transport reader) throws IOException {
    Set<String> used = reader.transports();
    if (!isNetty(settings)
        && (used.isEmpty() || !used.stream().allMatch(transports.asMatchPredicate()))) {
      throw new IOException(
          "The path %s runs on %s, so its figures would mislead. Check UCX_TLS, or leave it out with --paths."
              .formatted(name, used));
    }
    return isNetty(settings) ? "netty-carrier" : String.join("+", used);
  }

  private static TransportBuilder builder(String role) {
    return Transport.builder(
        role + "-" + ProcessHandle.current().pid() + "-" + STARTED.incrementAndGet());
  }

  private record FileServer(Peer peer, ShuffleFiles files) implements Server {
    @Override
    public String address() {
      return peer.transport().descriptor().toJson();
    }

    @Override
    public void forget(int shuffleId) {
      files.forgetShuffle(shuffleId);
    }

    @Override
    public void close() {
      peer.close();
      files.close();
    }
  }
}
