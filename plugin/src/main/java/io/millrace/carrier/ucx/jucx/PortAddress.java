package io.millrace.carrier.ucx.jucx;

import io.millrace.wire.Bytes;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The addresses of a server's workers. Each part is written behind its length.
 *
 * @param shared the worker for shared memory; empty if there is none
 * @param neighbourhood that of the processes which can reach {@code shared}
 */
record PortAddress(Bytes network, Bytes shared, Bytes neighbourhood) {

  static PortAddress parse(Bytes packed) throws IOException {
    ByteBuffer parts = ByteBuffer.wrap(packed.toArray());
    try {
      return new PortAddress(next(parts), next(parts), next(parts));
    } catch (BufferUnderflowException e) {
      throw new IOException("its address is cut short", e);
    }
  }

  Bytes pack() {
    List<byte[]> parts = List.of(network.toArray(), shared.toArray(), neighbourhood.toArray());
    ByteBuffer packed =
        ByteBuffer.allocate(parts.stream().mapToInt(part -> Character.BYTES + part.length).sum());
    parts.forEach(part -> packed.putChar((char) part.length).put(part));
    return new Bytes(packed.array());
  }

  private static Bytes next(ByteBuffer parts) {
    byte[] part = new byte[parts.getChar()];
    parts.get(part);
    return new Bytes(part);
  }
}
