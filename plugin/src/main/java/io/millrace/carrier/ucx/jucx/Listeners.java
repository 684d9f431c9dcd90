package io.millrace.carrier.ucx.jucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.wire.Bytes;
import java.io.IOException;
import java.util.List;

/** A worker's listening sockets. UCX closes one for good if a single {@code accept} fails. */
record Listeners(List<NativeSocket> sockets) {
  /** Those that are not among {@code others}, and whose ports the worker's address names. */
  static Listeners of(Bytes address, List<NativeSocket> others) throws IOException {
    String bytes = new String(address.toArray(), ISO_8859_1);
    return new Listeners(
        NativeSocket.listening().stream()
            .filter(socket -> !others.contains(socket))
            .filter(socket -> bytes.contains(new String(socket.port(), ISO_8859_1)))
            .toList());
  }

  boolean areOpen() {
    return sockets.stream().allMatch(NativeSocket::isOpen);
  }
}
