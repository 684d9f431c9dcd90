package io.millrace.bench;

import io.millrace.bench.netty.NettyPath;
import io.millrace.bench.path.DataPath;
import io.millrace.bench.path.PathName;
import io.millrace.bench.path.UcxPath;
import io.millrace.bench.scenario.Options;
import io.millrace.bench.scenario.Report;
import io.millrace.bench.scenario.Rig;
import io.millrace.bench.scenario.Scenario;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** Runs the scenarios of the transport benchmark. */
@Command(
    name = "transport",
    description =
        "Fetches the same shuffle files from other processes, through Millrace and through Spark's"
            + " Netty service, and verifies every byte.",
    sortOptions = false,
    showDefaultValues = true,
    abbreviateSynopsis = true,
    footer = {
      "",
      "-JOPTION gives OPTION to every JVM. MILLRACE_SKIP_BUILD=1 skips the build.",
      "",
      "Examples:",
      "  ci/bench transport --csv transport.csv",
      "  ci/bench transport --scenarios warm --paths netty,ucx-tcp --sizes 1k,4m",
      "  ci/bench transport --scenarios warm --conf windowSize=2m -J-Xmx1g"
    })
final class TransportCommand implements Callable<Integer> {
  @Mixin Options options = new Options();

  static DataPath path(PathName name, Map<String, String> configuration, InetAddress host)
      throws IOException {
    return name == PathName.NETTY
        ? new NettyPath(configuration, host)
        : new UcxPath(name, configuration, host);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Map<String, String> configuration = options.configuration();
    List<DataPath> paths = new ArrayList<>();
    for (PathName name : options.paths()) {
      paths.add(path(name, configuration, options.host()));
    }
    try (Report report = new Report(options.csv());
        Rig rig = new Rig(options, paths, List.of(Bench.class.getName(), "serve"), report)) {
      for (Scenario scenario : options.scenarios()) {
        scenario.run(rig);
      }
    }
    return ExitCode.OK;
  }
}
