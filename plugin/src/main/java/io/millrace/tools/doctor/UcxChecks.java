package io.millrace.tools.doctor;

import static java.nio.file.StandardOpenOption.APPEND;

import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.carrier.ucx.Ucx;
import io.millrace.config.Settings;
import io.millrace.membership.Descriptor;
import io.millrace.tools.options.Console;
import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shape;
import io.millrace.tools.path.Task;
import io.millrace.tools.path.TransportPath;
import io.millrace.tools.servers.Servers;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The checks that load UCX. They run in a {@link ProbeProcess}. */
public record UcxChecks(Settings settings, InetAddress host, Servers servers) {
  /** Many blocks to a window, and many windows to a block. */
  private static final List<Shape> SHAPES =
      List.of(new Shape(1 << 10, 64, 1), new Shape(4 << 20, 2, 1));

  /** In order: each needs those before it. */
  enum Check {
    LIBRARY,
    DEVICES,
    TRANSFER,
    MATCHING;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Adds each finding as a line at once, since the next check may end this process. */
  public void writeTo(Path findings) throws IOException, InterruptedException {
    for (Check check : Check.values()) {
      Finding finding = run(check);
      Files.writeString(findings, finding.toJson() + "\n", APPEND);
      if (finding.isProblem()) {
        return;
      }
    }
  }

  private Finding run(Check check) throws InterruptedException {
    String name = check.toString();
    try {
      return switch (check) {
        case LIBRARY -> Finding.ok(name, library());
        case DEVICES -> devices(name);
        case TRANSFER -> Finding.ok(name, transfer(new TransportPath(settings, host), servers));
        case MATCHING -> Finding.ok(name, matching());
      };
    } catch (IOException e) {
      return Finding.problemOf(name, Console.describe(e));
    }
  }

  private String library() throws IOException {
    String version = Ucx.get().load(settings.get(Settings.HOME));
    return "UCX %s, from %s.".formatted(version, Ucx.get().libraryFile());
  }

  private Finding devices(String name) throws IOException {
    Set<String> offered = Ucx.get().transports();
    String detail =
        "UCX offers %s. The transfer may use %s."
            .formatted(
                String.join(", ", offered), String.join(", ", Ucx.get().devices(settings, host)));
    List<String> unused =
        RdmaPorts.all().stream()
            .filter(port -> offered.stream().noneMatch(transport -> transport.endsWith("/" + port)))
            .toList();
    if (!unused.isEmpty()) {
      return Finding.warning(
          name,
          "%s UCX cannot use the RDMA ports %s.".formatted(detail, unused),
          "Check that they are active (ibstat), that rdma-core is installed, that UCX was built"
              + " with verbs, and that this process may open /dev/infiniband.");
    }
    Optional<String> objection =
        RdmaPorts.all().isEmpty() ? Optional.empty() : Ucx.get().rdmaObjection(settings);
    if (objection.isPresent()) {
      String text = "RDMA is not used: " + objection.get();
      List<String> named = settings.get(Settings.DEVICES);
      // The transfer would turn to TCP, which nobody has asked for.
      return !named.isEmpty() && RdmaPorts.all().containsAll(named)
          ? Finding.problemOf(name, text)
          : Finding.warningOf(name, text);
    }
    return Finding.ok(
        name, detail + (host.isLoopbackAddress() ? " For another, give --host." : ""));
  }

  static String transfer(DataPath path, Servers servers) throws IOException, InterruptedException {
    try (DataPath.Reader reader = path.open(List.of(servers.address(path, 0)))) {
      long bytes = 0;
      for (Shape shape : SHAPES) {
        Task task = servers.provide(shape).task(0);
        task.run(reader);
        bytes += task.bytes();
      }
      return "Fetched and verified %d bytes from a child process, over %s."
          .formatted(bytes, reader.transport());
    }
  }

  private String matching() throws IOException, InterruptedException {
    return Descriptor.fromJson(servers.address(new TransportPath(settings, host), 0))
        .digest()
        .entries()
        .entrySet()
        .stream()
        .map(entry -> entry.getKey() + " is " + entry.getValue())
        .collect(Collectors.joining(", ", "This must be the same on all hosts: ", "."));
  }
}
