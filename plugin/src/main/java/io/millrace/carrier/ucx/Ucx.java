package io.millrace.carrier.ucx;

import io.millrace.config.Settings;
import io.millrace.loop.Poller;
import io.millrace.memory.Arena;
import io.millrace.wire.Digest;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The only way into the package {@code carrier.ucx.jucx}, which lives in a class loader of its own.
 * Each {@link IOException} names the cause and the cure.
 */
public interface Ucx {
  /** This loads no native code. */
  static Ucx get() {
    return UcxLoader.UCX;
  }

  /**
   * UCX, set up for one transport. Nothing is in use yet, so each poller may move to its loop.
   *
   * @param digest what a peer must have in common with us before it dials the port
   * @param free for after both pollers are closed
   */
  record Workers(
      Poller serving, Port port, Digest digest, Poller fetching, Dialer dialer, Runnable free) {}

  /**
   * Call this before {@link #load}, where UCX's warnings would bury a program's output: 1.13 warns
   * of JUCX's version at each start of a transport. UCX_LOG_LEVEL overrides it.
   */
  void logErrorsOnly();

  /** Loads UCX from a prefix, or from the system's libraries if it is empty. Gives the version. */
  String load(String home) throws IOException;

  /** Loads UCX, registers the arena and opens a port. */
  Workers open(Settings settings, InetAddress host, boolean mayUseTcp, Arena arena)
      throws IOException;

  /** Past the limit, UCX would fail in mid-transfer. This does not load UCX. */
  Optional<String> lockedMemoryShortage(Settings settings) throws IOException;

  /** The devices that a transport would take that may use TCP. UCX must be loaded. */
  List<String> devices(Settings settings, InetAddress host) throws IOException;

  /** Why this process must leave RDMA alone, and the cure. UCX must be loaded. */
  Optional<String> rdmaObjection(Settings settings) throws IOException;

  /** The file that UCX was loaded from. */
  String libraryFile() throws IOException;

  /** Each way to reach a peer, on any device, such as "tcp/eth0". UCX must be loaded. */
  Set<String> transports() throws IOException;
}
