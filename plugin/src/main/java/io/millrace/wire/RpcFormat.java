package io.millrace.wire;

import io.millrace.memory.Payload;
import java.nio.ByteBuffer;

/** How messages lie in the requests and replies of the Netty carrier. */
public final class RpcFormat {
  private RpcFormat() {}

  /** It names the server that it is for, since another process may have that one's port by now. */
  public static ByteBuffer request(long serverIncarnation, Message.Request request) {
    ByteBuffer body = Encoder.encode(request);
    return ByteBuffer.allocate(Long.BYTES + 1 + body.remaining())
        .putLong(serverIncarnation)
        .put(tag(request.type()))
        .put(body)
        .flip();
  }

  public static Message.Request readRequest(long ownIncarnation, ByteBuffer bytes)
      throws ProtocolException {
    ByteBuffer in = bytes.slice();
    if (in.remaining() <= Long.BYTES || in.getLong() != ownIncarnation) {
      throw new ProtocolException("a request for another process");
    }
    Message message = Decoder.read(MessageType.ofCode(in.get()), in);
    if (message instanceof Message.Request request) {
      return request;
    }
    throw new ProtocolException("a %s that was sent to a server".formatted(message.type()));
  }

  /** What leads a reply of this type. */
  public static ByteBuffer tag(MessageType type) {
    return ByteBuffer.wrap(new byte[] {(byte) type.code()});
  }

  /** Takes the tag off a reply. */
  public static MessageType readTag(Payload reply) throws ProtocolException {
    if (reply.size() == 0) {
      throw new ProtocolException("an empty reply");
    }
    return MessageType.ofCode(reply.take(1).get());
  }
}
