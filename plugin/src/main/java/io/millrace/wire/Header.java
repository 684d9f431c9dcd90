package io.millrace.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The 16 bytes in front of every message: two little-endian words. The first holds, from its top,
 * version (8 bits), type (8), flags (16) and executor number (32). The second is the request id.
 */
public record Header(int version, int type, int flags, int executor, long requestId) {
  public static final int BYTES = 16;

  /** The version of the protocol that this code speaks. */
  public static final int VERSION = 2;

  public Header {
    if (version >>> 8 != 0 || type >>> 8 != 0 || flags >>> 16 != 0) {
      throw new IllegalArgumentException(
          "Version %d, type %d or flags %d do not fit a header.".formatted(version, type, flags));
    }
  }

  public static Header of(MessageType type, int executor, long requestId) {
    return new Header(VERSION, type.code(), 0, executor, requestId);
  }

  public static Header unpack(long word, long requestId) {
    return new Header(
        (int) (word >>> 56),
        (int) (word >>> 48) & 0xff,
        (int) (word >>> 32) & 0xffff,
        (int) word,
        requestId);
  }

  /** The first word. */
  public long pack() {
    return ((long) version << 56)
        | ((long) type << 48)
        | ((long) flags << 32)
        | Integer.toUnsignedLong(executor);
  }

  public static Header read(ByteBuffer source) {
    ByteBuffer bytes = source.slice().order(ByteOrder.LITTLE_ENDIAN);
    return unpack(bytes.getLong(), bytes.getLong());
  }

  public void write(ByteBuffer target) {
    target.slice().order(ByteOrder.LITTLE_ENDIAN).putLong(pack()).putLong(requestId);
  }

  public boolean is(MessageType expected) {
    return version == VERSION && type == expected.code();
  }

  /** The type, if this is a message that we understand. */
  public MessageType messageType() throws ProtocolException {
    if (version != VERSION) {
      throw new ProtocolException("protocol version %d, not %d".formatted(version, VERSION));
    }
    return MessageType.ofCode(type);
  }
}
