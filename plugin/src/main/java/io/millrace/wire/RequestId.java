package io.millrace.wire;

/**
 * The parts of a header's request id, which let a reader tell a stale reply from a repeated one.
 *
 * @param connection which of the reader's connections asked (16 bits, wrapping)
 * @param lane which of that connection's lanes (8 bits)
 * @param sequence the request's number in that lane (40 bits)
 */
public record RequestId(int connection, int lane, long sequence) {

  public RequestId {
    if (connection >>> 16 != 0 || lane >>> 8 != 0 || sequence >>> 40 != 0) {
      throw new IllegalArgumentException(
          "%d, %d and %d do not fit a request id.".formatted(connection, lane, sequence));
    }
  }

  public static RequestId unpack(long id) {
    return new RequestId((int) (id >>> 48), (int) (id >>> 40) & 0xff, id & ((1L << 40) - 1));
  }

  public long pack() {
    return ((long) connection << 48) | ((long) lane << 40) | sequence;
  }
}
