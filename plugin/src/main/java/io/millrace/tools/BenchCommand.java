package io.millrace.tools;

import io.millrace.carrier.ucx.Ucx;
import io.millrace.tools.options.Converters;
import io.millrace.tools.path.TransportPath;
import io.millrace.tools.scenario.Options;
import io.millrace.tools.scenario.ResultWriter;
import io.millrace.tools.scenario.Rig;
import io.millrace.tools.scenario.Scenario;
import io.millrace.tools.servers.ListedServers;
import io.millrace.tools.servers.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the scenarios of the transport benchmark on Millrace alone. */
@Command(
    name = "bench",
    description = {
      "Measures the link to hosts that run 'serve', and verifies every byte.",
      "It reads from the first peer of the list, and in 'parallel' from all. Without a list, it"
          + " reads files from child processes on this host.",
      "It uses UCX. For the Netty carrier, give both commands --conf carrier=netty, and set SPARK_HOME."
    },
    sortOptions = false,
    showDefaultValues = true,
    abbreviateSynopsis = true,
    footer = {
      Scenario.HELP,
      "With --peer-list, only warm, latency, cold and parallel can run.",
      "",
      "Examples:",
      "  java -jar millrace.jar bench --host 10.0.0.2 --peer-list peers.txt",
      "  java -jar millrace.jar bench --host 10.0.0.2 --peer-list peers.txt --csv link.csv",
      "  java -jar millrace.jar bench --scenarios warm,latency --sizes 1k,4m"
    })
final class BenchCommand implements Callable<Integer> {
  @Option(names = "--peer-list", paramLabel = "FILE", description = "The lines that 'serve' wrote.")
  @Nullable Path peerList;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      converter = Converters.LongTime.class,
      defaultValue = "30s",
      description = "How long to try again while the servers of the list start.")
  Duration patience = Duration.ZERO;

  @Mixin Options options = new Options();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Ucx.get().logErrorsOnly();
    TransportPath path = new TransportPath(options.host.settings(), options.host.address());
    List<Scenario> scenarios = scenarios();
    options.host.warnIfExposed();
    try (Servers servers =
            peerList == null
                ? ChildServerCommand.servers(options.host)
                : ListedServers.await(peerList, options.peers, patience, path);
        ResultWriter report = new ResultWriter(options.csv, /* withBaseline= */ false)) {
      new Rig(options, List.of(path), servers, report).run(scenarios);
    }
    return ExitCode.OK;
  }

  private List<Scenario> scenarios() {
    return options.scenarios(
        Scenario.STANDARD.stream().filter(s -> peerList == null || !s.needsOwnServers()).toList());
  }
}
