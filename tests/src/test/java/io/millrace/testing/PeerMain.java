package io.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.netty.NettyCarrier;
import io.millrace.config.Settings;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.metrics.Counter;
import io.millrace.serve.ShuffleFiles;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The child behind a {@link PeerProcess}: one answer for each command. A wrong byte, a hang or an
 * error in the log ends the process.
 */
final class PeerMain {
  static final String SECRET = "millrace.peer.secret";
  static final String NETTY = "millrace.peer.netty";
  static final String DIRECTORY = "millrace.peer.directory";
  static final String FILES = "millrace.peer.files";

  private final InetAddress address;
  private final Settings settings;
  private final ShuffleFiles files;
  private final StaticDirectory directory = StaticDirectory.of(List.of());
  private final Map<String, Load> loads = new HashMap<>();
  private @Nullable Directory remote;
  private @Nullable Transport transport;
  private @Nullable FutureTask<Object> begun;

  private PeerMain(InetAddress address, Settings settings) {
    this.address = address;
    this.settings = settings;
    files = new ShuffleFiles(ShuffleFiles.Locator.in(Path.of(System.getProperty(FILES))), settings);
  }

  /** Takes the host's address, then overrides as for {@link Loopback#settings}. */
  public static void main(String[] arguments) throws Exception {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, e) -> {
              LoggerFactory.getLogger(PeerMain.class).error("The peer gives up.", e);
              System.exit(1);
            });
    LogWatcher.clear();
    PeerMain peer =
        new PeerMain(
            InetAddress.getByName(arguments[0]),
            Loopback.settings(Arrays.copyOfRange(arguments, 1, arguments.length)));
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      String[] words = (line + "  ").split(" ", 3);
      Object answer = peer.run(words[0], words[1], words[2].strip());
      assertThat(LogWatcher.take("ERROR")).as("errors in the log").isEmpty();
      LogWatcher.clear();
      System.out.println(answer.toString().replace('\n', ' '));
    }
    if (peer.transport != null) {
      peer.transport.close();
    }
  }

  private Object run(String command, String name, String rest) throws Exception {
    return switch (command) {
      case "start" -> start(name);
      case "close" -> done(transport()::close);
      case "meet" -> done(() -> directory.add(Descriptor.fromJson(rest)));
      case "fetch" -> inWords(Verifier.fetch(transport(), name, Blocks.parse(rest).ids()));
      case "begin" -> {
        begun = new FutureTask<>(() -> run("fetch", name, rest));
        yield done(new Thread(begun)::start);
      }
      case "outcome" -> requireNonNull(begun).get();
      case "load" -> {
        Load load = new Load(transport(), name, Blocks.parse(rest).ids());
        loads.put(name, load);
        yield load.isRunning() ? PeerProcess.DONE : inWords(load.end());
      }
      case "end" -> inWords(requireNonNull(loads.remove(name)).end());
      case "stop" -> inWords(requireNonNull(loads.remove(name)).stop().end());
      case "forget" -> done(() -> files.forgetShuffle(Integer.parseInt(name)));
      case "cut" -> Sockets.cut(port -> name.isEmpty() || port == Integer.parseInt(name));
      case "connections" -> Sockets.established();
      case "ports" -> Sockets.listeningPorts();
      case "windows" -> transport().state().windowsInUse();
      case "readers" -> transport().state().readers().size();
      case "transports" -> transport().state().transports();
      case "state" -> transport().state();
      case "allocated" -> Allocations.bytes();
      default -> transport().metrics().get(Counter.valueOf(command));
    };
  }

  private String start(String name) throws IOException {
    TransportBuilder builder =
        Transport.builder(name)
            .host(address)
            .settings(settings)
            .directory(directory())
            .serve(Blocks.store(files));
    Optional.ofNullable(System.getProperty(SECRET))
        .ifPresent(secret -> builder.secret(secret.getBytes(UTF_8)));
    try {
      if (Boolean.getBoolean(NETTY)) {
        // Only files go by sendfile.
        NettyCarrier netty =
            new NettyCarrier(Netty.plain(), address.getHostAddress(), Optional.empty());
        builder.serve(files).netty(netty, netty.port());
      }
      transport =
          settings.get(Settings.CARRIER).equals("netty")
              ? builder.startWithoutUcx()
              : builder.start();
      return transport.descriptor().toJson();
    } catch (IOException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private Directory directory() throws IOException {
    String socket = System.getProperty(DIRECTORY);
    if (socket != null && remote == null) {
      remote = new RemoteDirectory(Path.of(socket));
    }
    return remote == null ? directory : remote;
  }

  private Transport transport() {
    return requireNonNull(transport);
  }

  private static String done(Runnable action) {
    action.run();
    return PeerProcess.DONE;
  }

  private static String inWords(Outcome outcome) {
    return outcome instanceof Outcome.Failed failed
        ? failed.cause() + " " + failed.message()
        : PeerProcess.DONE;
  }
}
