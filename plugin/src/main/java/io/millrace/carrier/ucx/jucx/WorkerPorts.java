package io.millrace.carrier.ucx.jucx;

import io.millrace.config.Ports;
import io.millrace.config.Settings;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucs.UcsConstants;

/**
 * Opens workers on ports of the allowed range. Given the range itself, UCX tries random ports for
 * ever once all are taken. So it is given one port at a time, in the variable that it reads for
 * each new worker.
 */
final class WorkerPorts {
  static final String VARIABLE = "UCX_TCP_PORT_RANGE";

  /** What the user gave UCX directly. 0 means any free port. */
  private static final String INHERITED = System.getenv().getOrDefault(VARIABLE, "0");

  private WorkerPorts() {}

  /**
   * Synchronized, since all transports of a process share the variable.
   *
   * @throws IOException if every port is taken
   */
  static synchronized UcpWorker open(Settings settings, Supplier<UcpWorker> opener)
      throws IOException {
    String setting = settings.get(Settings.PORT_RANGE);
    Optional<Ports> range = Ports.parse(setting.isEmpty() ? INHERITED : setting);
    if (range.isEmpty()) {
      return opener.get();
    }
    for (int port : range.get().inTurn()) {
      UcpWorker worker = openOn(port, opener);
      if (worker != null) {
        return worker;
      }
    }
    throw new IOException(
        "UCX could not listen: the ports %s are all taken. Widen %s."
            .formatted(range.get(), setting.isEmpty() ? VARIABLE : Settings.PORT_RANGE.key()));
  }

  private static @Nullable UcpWorker openOn(int port, Supplier<UcpWorker> opener)
      throws IOException {
    // Look first, since UCX logs errors for each port that is taken.
    if (!Ports.isFree(port)) {
      return null;
    }
    Environment.set(VARIABLE, Integer.toString(port));
    try {
      return opener.get();
    } catch (UcxException e) {
      if (e.getStatus() == UcsConstants.STATUS.UCS_ERR_BUSY) {
        return null;
      }
      throw e;
    } finally {
      Environment.set(VARIABLE, INHERITED);
    }
  }
}
