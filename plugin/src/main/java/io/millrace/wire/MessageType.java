package io.millrace.wire;

/** The header's type field. */
public enum MessageType {
  HELLO(1),
  CHALLENGE(2),
  PROOF(3),
  WELCOME(4),
  METADATA_REQUEST(5),
  METADATA_RESPONSE(6),
  TRANSFER_REQUEST(7),
  /** Block bytes: the one body that is not a {@link Message}. */
  DATA(8),
  FAILURE(9),
  GOODBYE(10),
  BUSY(11);

  private final int code;

  MessageType(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static MessageType ofCode(int code) throws ProtocolException {
    for (MessageType type : values()) {
      if (type.code == code) {
        return type;
      }
    }
    throw new ProtocolException("unknown message type " + code);
  }
}
