package io.millrace.bench;

import io.millrace.bench.path.PathName;
import io.millrace.bench.rma.OneSided;
import io.millrace.config.Settings;
import io.millrace.tools.options.Converters;
import io.millrace.tools.options.Mistake;
import io.millrace.tools.path.DataPath;
import io.millrace.tools.scenario.Options;
import io.millrace.tools.scenario.ResultWriter;
import io.millrace.tools.scenario.Rig;
import io.millrace.tools.scenario.Scenario;
import io.millrace.tools.servers.Jvm;
import io.millrace.tools.servers.OwnServers;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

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
      Scenario.HELP,
      "  rma-get     raw one-sided UCX, as a reference; and so is rma-put",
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

  @Option(
      names = "--paths",
      split = ",",
      paramLabel = "NAME",
      converter = ToPath.class,
      showDefaultValue = Visibility.NEVER,
      description = "Any of ${COMPLETION-CANDIDATES}. By default, all.")
  List<PathName> paths = List.of(PathName.values());

  @Option(
      names = "--server-host",
      paramLabel = "ADDRESS",
      converter = Converters.Address.class,
      defaultValue = "127.0.0.1",
      description = "The servers' address.")
  InetAddress serverHost;

  @Option(
      names = "--server-launcher",
      split = " +",
      paramLabel = "WORDS",
      showDefaultValue = Visibility.NEVER,
      description = "Words in front of each server's command, as to enter a network namespace.")
  List<String> serverLauncher = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<PathName> names = paths.stream().distinct().sorted().toList();
    List<Scenario> possible = new ArrayList<>(Scenario.STANDARD);
    possible.add(OneSided.scenario(/* timesPut= */ false, options, names));
    possible.add(OneSided.scenario(/* timesPut= */ true, options, names));
    List<Scenario> scenarios = options.scenarios(possible);
    List<DataPath> opened = new ArrayList<>();
    for (PathName name : names) {
      opened.add(name.open(configuration(), options.host.address()));
    }
    try (ResultWriter report = new ResultWriter(options.csv, names.contains(PathName.NETTY));
        OwnServers servers = new OwnServers(this::serverCommand)) {
      new Rig(options, opened, servers, report).run(scenarios);
    }
    return ExitCode.OK;
  }

  private Map<String, String> configuration() {
    Map<String, String> configuration = options.host.configuration();
    for (String fixed :
        List.of(
            Settings.SHARED_MEMORY.key(),
            Settings.DEVICES.key(),
            Settings.CARRIER.key(),
            Settings.FALLBACK_ENABLED.key())) {
      if (configuration.containsKey(fixed)) {
        throw new Mistake(fixed + " follows from --paths and --host, and cannot be set.");
      }
    }
    return configuration;
  }

  private List<String> serverCommand(String path) {
    List<String> command = new ArrayList<>(serverLauncher);
    command.addAll(
        Jvm.command(List.of(), Bench.class, ServeCommand.NAME, options.host.arguments(serverHost)));
    command.add("--path=" + path);
    return command;
  }

  static final class ToPath implements ITypeConverter<PathName> {
    @Override
    public PathName convert(String text) {
      return Converters.oneOf(PathName.values(), text);
    }
  }
}
