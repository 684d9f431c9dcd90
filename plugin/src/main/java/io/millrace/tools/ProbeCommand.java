package io.millrace.tools;

import io.millrace.tools.doctor.UcxChecks;
import io.millrace.tools.options.HostOptions;
import io.millrace.tools.servers.OwnServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The process in which {@code doctor} loads UCX. */
@Command(name = ProbeCommand.NAME, hidden = true)
@SuppressWarnings("NullAway.Init") // picocli fills the parameter in.
final class ProbeCommand implements Callable<Integer> {
  static final String NAME = "probe";

  @Mixin HostOptions host = new HostOptions();
  @Parameters Path findings;

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (OwnServers servers = ChildServerCommand.servers(host)) {
      new UcxChecks(host.settings(), host.address(), servers).writeTo(findings);
    }
    return ExitCode.OK;
  }
}
