package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.carrier.ucx.Ucx;
import io.millrace.config.Settings;
import io.millrace.memory.Arena;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpContext;

/** The entry to this package, which its class loader makes by name. */
public final class NativeUcx implements Ucx {
  /** As in {@code resource 0 : md 0 dev 0 flags -- tcp/eth0}. */
  private static final Pattern RESOURCE = Pattern.compile("resource .* flags \\S+ (\\S+)");

  @Override
  public void logErrorsOnly() {
    UcxLibrary.logErrorsOnly();
  }

  @Override
  public String load(String home) throws IOException {
    return UcxLibrary.load(home);
  }

  @Override
  public Workers open(Settings settings, InetAddress host, boolean mayUseTcp, Arena arena)
      throws IOException {
    UcxContext context = new UcxContext(settings, host, mayUseTcp, arena);
    Deque<Runnable> undo = new ArrayDeque<>(List.<Runnable>of(context::close));
    try {
      UcxFabric serving = new UcxFabric(context);
      undo.push(serving::close);
      UcxFabric fetching = new UcxFabric(context);
      undo.push(fetching::close);
      UcxPort port = serving.openPort();
      undo.clear();
      return new Workers(serving, port, port.digest(), fetching, fetching, context::close);
    } finally {
      undo.forEach(Runnable::run);
    }
  }

  @Override
  public Optional<String> lockedMemoryShortage(Settings settings) throws IOException {
    return Rdma.lockedMemoryShortage(settings);
  }

  @Override
  public List<String> devices(Settings settings, InetAddress host) throws IOException {
    return Devices.choose(settings, host, /* mayUseTcp= */ true);
  }

  @Override
  public Optional<String> rdmaObjection(Settings settings) throws IOException {
    return Rdma.objection(settings);
  }

  @Override
  public String libraryFile() throws IOException {
    return UcxLibrary.mappedFile("libucp").orElse("a file of another name");
  }

  @Override
  public Set<String> transports() throws IOException {
    List<String> devices = Stream.concat(Stream.of("lo"), RdmaPorts.all().stream()).toList();
    try (UcpContext context =
        new UcpContext(UcxOptions.network(devices).setConfig("NET_DEVICES", "all"))) {
      long handle = context.getNativeId();
      return Printout.find(RESOURCE, stream -> Libucp.ucp_context_print_info(handle, stream));
    } catch (UcxException e) {
      throw new IOException(
          "UCX could not start on any device (%s). Unset UCX_TLS, and check that an interface is up."
              .formatted(e.getMessage()),
          e);
    } catch (LinkageError e) {
      throw UcxLibrary.withoutBinding(e);
    }
  }
}
