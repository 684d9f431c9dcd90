package io.millrace.tools;

import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.config.Settings;
import io.millrace.tools.doctor.Diagnosis;
import io.millrace.tools.doctor.Finding;
import io.millrace.tools.doctor.HostChecks;
import io.millrace.tools.doctor.Job;
import io.millrace.tools.doctor.JobChecks;
import io.millrace.tools.doctor.NettyCheck;
import io.millrace.tools.doctor.ProbeProcess;
import io.millrace.tools.options.Console;
import io.millrace.tools.options.Converters;
import io.millrace.tools.options.HostOptions;
import io.millrace.tools.servers.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Checks a host. This process never loads UCX, so it outlives any crash of it. */
@Command(
    name = "doctor",
    description = {
      "Checks that this host can run Millrace, and gives the cure for each problem. It says which path a job would take: --conf takes any spark.* setting too.",
      "Run it as the executors' user, with their settings. It tries each carrier that the job would use,"
          + " with a child process: over loopback, unless it gets --host."
    },
    sortOptions = false,
    showDefaultValues = true,
    abbreviateSynopsis = true,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:No problem; there may be warnings.",
      "1:A problem.",
      "2:A mistake in the arguments."
    },
    footer = {
      "",
      "Examples:",
      "  java -jar millrace.jar doctor",
      "  java -jar millrace.jar doctor --host 10.0.0.1 --conf portRange=41000-41031",
      "  java -jar millrace.jar doctor --properties-file job.conf --conf spark.authenticate=true",
      "  java -jar millrace.jar doctor --conf home=/opt/ucx --json"
    })
final class DoctorCommand implements Callable<Integer> {
  @Mixin HostOptions host = new HostOptions();

  @Option(
      names = "--properties-file",
      paramLabel = "FILE",
      description =
          "A job's settings, as for spark-submit. By default spark-defaults.conf, in SPARK_CONF_DIR"
              + " or else in SPARK_HOME/conf.")
  @Nullable Path propertiesFile;

  @Option(names = "--json", description = "Prints the result as one line of JSON.")
  boolean json;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      converter = Converters.LongTime.class,
      defaultValue = "60s",
      description = "After this, UCX is taken to hang.")
  Duration patience = Duration.ZERO;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Job job = Job.of(Optional.ofNullable(propertiesFile), host.configuration());
    HostOptions ours = host.within(job.configuration());
    JobChecks checks = new JobChecks(job);
    List<Finding> findings = new ArrayList<>(new HostChecks(ours.settings()).run());
    Optional<String> needless = checks.againstUcx();
    // As the job would, it then opens no TCP port to the network.
    boolean rdmaOnly =
        !checks.asksForUcx()
            && !ours.address().isLoopbackAddress()
            && ours.settings().get(Settings.DEVICES).isEmpty();
    HostOptions tried =
        rdmaOnly ? ours.with(Settings.DEVICES, String.join(",", RdmaPorts.all())) : ours;
    List<Finding> ucx =
        needless.isPresent() ? ProbeProcess.skip(needless.get()) : tryUcx(tried, job);
    findings.addAll(ucx);
    HostOptions netty = ours.with(Settings.CARRIER, "netty");
    findings.add(
        checks.againstNetty().isPresent()
            ? NettyCheck.skip(checks.againstNetty().get())
            : new NettyCheck(netty.settings(), netty.address())
                .run(() -> ChildServerCommand.servers(netty)));
    findings.addAll(checks.run(ucx));
    Diagnosis diagnosis = new Diagnosis(findings);
    System.out.println(json ? diagnosis.toJson() : diagnosis.toText());
    return diagnosis.isHealthy() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private List<Finding> tryUcx(HostOptions ours, Job job) throws InterruptedException {
    List<String> arguments = ours.arguments(ours.address());
    ours.warnIfExposed();
    if (!json) {
      Console.say("Trying UCX in a child process...");
    }
    return ProbeProcess.run(
        jvmOptions -> {
          List<String> command = new ArrayList<>(List.of("env"));
          command.addAll(job.ucxEnvironment());
          command.addAll(Jvm.command(jvmOptions, Main.class, ProbeCommand.NAME, arguments));
          return command;
        },
        patience);
  }
}
