package io.millrace.carrier.ucx.jucx;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A socket that UCX owns, and may close at any time.
 *
 * @param inode the kernel's name for it, which is not reused as the descriptor is
 */
record NativeSocket(int fd, String inode) {
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");
  private static final int SOL_SOCKET = 1;
  private static final int SO_ACCEPTCONN = 30;
  private static final int SHUT_RDWR = 2;
  private static final int ADDRESS_BYTES = 128;

  /** Empty if the descriptor is closed. */
  static Optional<NativeSocket> at(int fd) {
    try {
      Path target = Files.readSymbolicLink(DESCRIPTORS.resolve(Integer.toString(fd)));
      return Optional.of(new NativeSocket(fd, target.toString()));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** All of this process's sockets that listen; none without {@code /proc}. */
  static List<NativeSocket> listening() throws IOException {
    if (!Files.exists(DESCRIPTORS)) {
      return List.of();
    }
    try (Stream<Path> open = Files.list(DESCRIPTORS)) {
      return open.map(each -> Integer.parseInt(each.getFileName().toString()))
          .filter(NativeSocket::listens)
          .flatMap(fd -> at(fd).stream())
          .toList();
    }
  }

  boolean isOpen() {
    return at(fd).equals(Optional.of(this));
  }

  /** Its own port, as the two bytes that the network carries. */
  byte[] port() {
    byte[] address = new byte[ADDRESS_BYTES];
    Libc.getsockname(fd, address, new int[] {address.length});
    return new byte[] {address[2], address[3]};
  }

  void shutDown() {
    Libc.shutdown(fd, SHUT_RDWR);
  }

  private static boolean listens(int fd) {
    int[] value = {0};
    Libc.getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, value, new int[] {Integer.BYTES});
    return value[0] != 0;
  }
}
