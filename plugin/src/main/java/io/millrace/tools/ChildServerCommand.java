package io.millrace.tools;

import io.millrace.carrier.ucx.Ucx;
import io.millrace.tools.options.HostOptions;
import io.millrace.tools.path.TransportPath;
import io.millrace.tools.servers.ChildServer;
import io.millrace.tools.servers.Jvm;
import io.millrace.tools.servers.OwnServers;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A server that {@code bench} or {@code doctor} starts for itself. */
@Command(name = ChildServerCommand.NAME, hidden = true)
final class ChildServerCommand implements Callable<Integer> {
  static final String NAME = "child-server";

  @Mixin HostOptions host = new HostOptions();
  @Mixin ChildServer child = new ChildServer();

  static OwnServers servers(HostOptions host) throws IOException {
    List<String> command = Jvm.command(List.of(), Main.class, NAME, host.arguments(host.address()));
    return new OwnServers(path -> command);
  }

  @Override
  public Integer call() throws IOException {
    Ucx.get().logErrorsOnly();
    return child.run(new TransportPath(host.settings(), host.address())::serve);
  }
}
