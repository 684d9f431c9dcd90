package io.millrace.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.carrier.ucx.Ucx;
import io.millrace.metrics.Counter;
import io.millrace.tools.options.Console;
import io.millrace.tools.options.Converters;
import io.millrace.tools.options.HostOptions;
import io.millrace.tools.options.Mistake;
import io.millrace.tools.path.GeneratedBlocks;
import io.millrace.tools.path.TransportPath;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The far end of a link that {@link BenchCommand} measures. */
@Command(
    name = "serve",
    description = {
      "Serves generated blocks for 'bench' on another host.",
      "It prints the line that stands for it in a peer list. It serves no files, listens on"
          + " loopback alone unless it gets --host, and ends by itself."
    },
    sortOptions = false,
    showDefaultValues = true,
    abbreviateSynopsis = true,
    footer = {
      "",
      "Examples:",
      "  java -jar millrace.jar serve --host 10.0.0.1 --peer-list /shared/peers.txt",
      "  java -jar millrace.jar serve --host 10.0.0.1 --conf portRange=41000-41031",
      "  ssh host-a java -jar millrace.jar serve --host 10.0.0.1 --lifetime 5min > peers.txt &"
    })
final class ServeCommand implements Callable<Integer> {
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(5);

  @Mixin HostOptions host = new HostOptions();

  @Option(names = "--peer-list", paramLabel = "FILE", description = "Adds its line there too.")
  @Nullable Path peerList;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "Its name in the list, where the last line of a name counts. By default, its address.")
  @Nullable String name;

  @Option(
      names = "--lifetime",
      paramLabel = "TIME",
      converter = Converters.LongTime.class,
      defaultValue = "30min",
      description = "It ends after this, so that no forgotten port stays open.")
  Duration lifetime = Duration.ZERO;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Ucx.get().logErrorsOnly();
    TransportPath path = new TransportPath(host.settings(), host.address());
    try (TransportPath.Peer peer = path.start(builder().serve(new GeneratedBlocks()))) {
      Transport transport = peer.transport();
      Runtime.getRuntime().addShutdownHook(new Thread(transport::close));
      publish(transport.descriptor().toJson());
      host.warnIfExposed();
      Console.say(
          "Serving on %s for %d s.%s"
              .formatted(
                  host.address().getHostAddress(),
                  lifetime.toSeconds(),
                  host.address().isLoopbackAddress() ? " For other hosts, give --host." : ""));
      showProgress(transport);
    }
    return ExitCode.OK;
  }

  private TransportBuilder builder() {
    try {
      return Transport.builder(name == null ? host.address().getHostAddress() : name);
    } catch (IllegalArgumentException e) {
      throw new Mistake(String.valueOf(e.getMessage()));
    }
  }

  private void publish(String descriptor) throws IOException {
    if (peerList != null) {
      try (OutputStream list = new FileOutputStream(peerList.toFile(), /* append= */ true)) {
        // One write, since servers may share the list; and its last line may lack its end.
        list.write(
            ((peerList.toFile().length() > 0 ? "\n" : "") + descriptor + "\n").getBytes(UTF_8));
      }
    }
    System.out.writeBytes((descriptor + "\n").getBytes(UTF_8));
    System.out.flush();
  }

  private void showProgress(Transport transport) throws InterruptedException {
    long end = System.nanoTime() + lifetime.toNanos();
    long shown = 0;
    for (long left = lifetime.toNanos(); left > 0; left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.sleep(Math.min(left, PROGRESS_NANOS));
      long sent = Counter.bytesSent(transport.metrics()::get) / 1_000_000;
      if (sent > shown) {
        Console.say("Sent %d MB so far.".formatted(sent));
        shown = sent;
      }
    }
  }
}
