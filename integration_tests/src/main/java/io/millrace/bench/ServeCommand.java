package io.millrace.bench;

import io.millrace.bench.path.PathName;
import io.millrace.bench.rma.RmaTarget;
import io.millrace.tools.options.HostOptions;
import io.millrace.tools.servers.ChildServer;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The other process of the transport benchmark. */
@Command(name = ServeCommand.NAME, hidden = true)
final class ServeCommand implements Callable<Integer> {
  static final String NAME = "serve";

  @Mixin HostOptions host = new HostOptions();
  @Mixin ChildServer child = new ChildServer();

  @Option(names = "--path", required = true, converter = TransportCommand.ToPath.class)
  PathName path;

  @Option(names = "--rma-bytes", description = "Offers this much memory, in place of the files.")
  int rmaBytes;

  @Override
  public Integer call() throws IOException {
    return child.run(
        directory ->
            rmaBytes > 0
                ? new RmaTarget(path, host.configuration(), host.address(), rmaBytes)
                : path.open(host.configuration(), host.address()).serve(directory));
  }
}
