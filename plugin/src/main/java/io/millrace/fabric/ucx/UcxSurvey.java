package io.millrace.fabric.ucx;

import io.millrace.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpContext;

/** What UCX finds on this host. Nothing here opens a port. */
public final class UcxSurvey {
  /** As in {@code resource 0 : md 0 dev 0 flags -- tcp/eth0}. */
  private static final Pattern RESOURCE = Pattern.compile("resource .* flags \\S+ (\\S+)");

  private UcxSurvey() {}

  /** The RDMA ports that the kernel has. This does not load UCX. */
  public static List<String> rdmaPorts() {
    return Devices.rdma();
  }

  /** The devices that a transport would take. */
  public static List<String> devices(Settings settings, InetAddress host) throws IOException {
    return Devices.choose(settings, host);
  }

  /** The file that UCX was loaded from. */
  public static String libraryFile() throws IOException {
    return UcxLibrary.mappedFile("libucp").orElse("a file of another name");
  }

  /** Each way to reach a peer, on any device, such as "tcp/eth0". UCX must be loaded. */
  public static Set<String> transports() throws IOException {
    try (UcpContext context =
        new UcpContext(UcxOptions.network(rdmaPorts()).setConfig("NET_DEVICES", "all"))) {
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
