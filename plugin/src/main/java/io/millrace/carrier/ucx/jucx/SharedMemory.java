package io.millrace.carrier.ucx.jucx;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.log.Loggers;
import io.millrace.wire.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.slf4j.Logger;

/**
 * Decides which servers are dialled over shared memory. UCX would choose it for any on this host,
 * and never turn to TCP where it fails. So it has a context of its own, beside the network's.
 */
final class SharedMemory {
  private static final Logger LOG = Loggers.of(SharedMemory.class);
  private static final int REMEMBERED_SERVERS = 4096;

  private final UcxContext context;
  private final Bytes neighbourhood;
  private final Cache<Bytes, Boolean> dialled =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(REMEMBERED_SERVERS).build();

  SharedMemory(UcxContext context, Bytes neighbourhood) {
    this.context = context;
    this.neighbourhood = neighbourhood;
  }

  /** Equal for two processes of one user that see the same kernel, processes, files and sockets. */
  static Bytes findNeighbourhood() throws IOException {
    Path self = Path.of("/proc/self");
    StringJoiner facts = new StringJoiner(" ");
    facts.add(Files.readString(Path.of("/proc/sys/kernel/random/boot_id")));
    facts.add(Files.readAttributes(self, "unix:uid").toString());
    for (String namespace : List.of("pid", "ipc", "mnt", "net")) {
      facts.add(Files.readSymbolicLink(self.resolve("ns/" + namespace)).toString());
    }
    return new Bytes(
        UUID.nameUUIDFromBytes(facts.toString().getBytes(UTF_8)).toString().getBytes(UTF_8));
  }

  static void giveUp(IOException cause) {
    LOG.warn("Using the network in place of shared memory: {}", cause.getMessage());
  }

  UcxContext context() {
    return context;
  }

  Bytes neighbourhood() {
    return neighbourhood;
  }

  /** True once for each neighbour. Whatever ends that link, the next goes over the network. */
  boolean claimDial(PortAddress server) {
    return server.neighbourhood().equals(neighbourhood)
        && dialled.asMap().putIfAbsent(server.shared(), true) == null;
  }
}
