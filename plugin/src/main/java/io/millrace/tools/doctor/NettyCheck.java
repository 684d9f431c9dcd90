package io.millrace.tools.doctor;

import io.millrace.config.Ports;
import io.millrace.config.Settings;
import io.millrace.tools.path.TransportPath;
import io.millrace.tools.servers.Servers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** Tries the Netty carrier's port: with a real transfer if Spark's jars are at hand. */
public record NettyCheck(Settings settings, InetAddress host) {
  private static final String CHECK = "netty-carrier";

  /** Starts the child processes to read from. */
  public interface Starter {
    Servers start() throws IOException;
  }

  public static Finding skip(String why) {
    return Finding.skipped(CHECK, "Not needed: " + why);
  }

  public Finding run(Starter children) throws InterruptedException {
    try {
      if (!TransportPath.hasSparksLibrary()) {
        return Finding.ok(
            CHECK,
            "Listened on %s, port %d, and connected to it. For a real transfer, set SPARK_HOME."
                .formatted(host.getHostAddress(), tryPort()));
      }
      try (Servers servers = children.start()) {
        return Finding.ok(CHECK, UcxChecks.transfer(new TransportPath(settings, host), servers));
      }
    } catch (IOException | LinkageError e) {
      return Finding.problem(
          CHECK,
          "It does not work on %s (%s).".formatted(host.getHostAddress(), e),
          "Check --host, the firewall, SPARK_HOME and %s.".formatted(Settings.PORT_RANGE.key()));
    }
  }

  private int tryPort() throws IOException {
    for (int port :
        Ports.parse(settings.get(Settings.PORT_RANGE)).map(Ports::inTurn).orElse(List.of(0))) {
      if (Ports.isFree(port)) {
        try (ServerSocket server = new ServerSocket(port, 1, host);
            Socket reader = new Socket()) {
          reader.connect(
              server.getLocalSocketAddress(), (int) settings.get(Settings.TIMEOUT).toMillis());
          return server.getLocalPort();
        }
      }
    }
    throw new IOException("all its ports are taken");
  }
}
