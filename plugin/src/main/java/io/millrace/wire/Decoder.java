package io.millrace.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.memory.Payload;
import io.millrace.wire.schema.Block;
import io.millrace.wire.schema.Failure;
import io.millrace.wire.schema.Hello;
import io.millrace.wire.schema.MetadataRequest;
import io.millrace.wire.schema.MetadataResponse;
import io.millrace.wire.schema.RequestedSlice;
import io.millrace.wire.schema.Token;
import io.millrace.wire.schema.TransferRequest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns bytes from the wire into messages. Java's FlatBuffers has no verifier, so each count is
 * checked before anything is allocated for it, and the buffer checks each offset.
 */
public final class Decoder {
  private Decoder() {}

  /** Reads all that remains of {@code body}. The message shares nothing with the buffer. */
  public static Message read(MessageType type, ByteBuffer body) throws ProtocolException {
    ByteBuffer in = body.slice();
    try {
      within(in.remaining(), 1, Limits.CONTROL_BYTES, "bytes");
      return switch (type) {
        case HELLO -> hello(Hello.getRootAsHello(in));
        case CHALLENGE -> new Message.Challenge(token(in));
        case PROOF -> new Message.Proof(token(in));
        case WELCOME -> new Message.Welcome(token(in));
        case METADATA_REQUEST -> metadataRequest(MetadataRequest.getRootAsMetadataRequest(in));
        case METADATA_RESPONSE -> metadataResponse(MetadataResponse.getRootAsMetadataResponse(in));
        case TRANSFER_REQUEST -> transferRequest(TransferRequest.getRootAsTransferRequest(in));
        case FAILURE -> failure(Failure.getRootAsFailure(in));
        case GOODBYE -> new Message.Goodbye(failure(Failure.getRootAsFailure(in)));
        case BUSY -> new Message.Busy();
        case DATA -> throw new ProtocolException("block data that did not come by rendezvous");
      };
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw new ProtocolException("a malformed %s (%s)".formatted(type, e));
    }
  }

  /** Takes the metadata off the start of a first window. */
  public static Message.MetadataResponse readLead(Payload window) throws ProtocolException {
    int room = Math.min(window.size() - Integer.BYTES, Limits.CONTROL_BYTES);
    int length = room < 0 ? -1 : Integer.reverseBytes(window.take(Integer.BYTES).getInt());
    if (length < 0 || length > room) {
      throw new ProtocolException("a first window without its metadata");
    }
    return (Message.MetadataResponse) read(MessageType.METADATA_RESPONSE, window.take(length));
  }

  private static Message hello(Hello hello) {
    return new Message.Hello(
        text(hello.applicationAsByteBuffer()),
        text(hello.readerAsByteBuffer()),
        hello.readerIncarnation(),
        hello.serverIncarnation(),
        text(hello.digestAsByteBuffer()),
        new Bytes(bytes(hello.addressAsByteBuffer(), 1, Limits.ADDRESS_BYTES)),
        new Bytes(bytes(hello.nonceAsByteBuffer(), 0, Limits.TOKEN_BYTES)));
  }

  private static Bytes token(ByteBuffer in) {
    return new Bytes(bytes(Token.getRootAsToken(in).valueAsByteBuffer(), 0, Limits.TOKEN_BYTES));
  }

  private static Message metadataRequest(MetadataRequest request) {
    Block.Vector blocks = request.blocksVector();
    return new Message.MetadataRequest(
        list(request.blocksLength(), i -> block(blocks.get(i))),
        within(request.firstBytes(), 0, Integer.MAX_VALUE, "first bytes"));
  }

  private static Message metadataResponse(MetadataResponse response) {
    var extents = response.extentsVector();
    return new Message.MetadataResponse(
        list(response.extentsLength(), i -> extent(extents.get(i))),
        text(response.reasonAsByteBuffer()));
  }

  private static Message transferRequest(TransferRequest request) {
    RequestedSlice.Vector slices = request.slicesVector();
    return new Message.TransferRequest(list(request.slicesLength(), i -> slice(slices.get(i))));
  }

  private static Message.Failure failure(Failure failure) {
    return new Message.Failure(
        Cause.ofCode(failure.code()),
        within(failure.position(), Message.Failure.NOWHERE, Limits.BLOCKS - 1, "as a position"),
        text(failure.reasonAsByteBuffer()));
  }

  private static BlockId block(Block block) {
    return new BlockId(block.shuffle(), block.map(), block.startReduce(), block.endReduce());
  }

  private static Extent extent(io.millrace.wire.schema.Extent extent) {
    return extent.length() < 0
        ? Extent.failed(Cause.ofCode(-extent.length()))
        : new Extent(extent.length(), extent.version());
  }

  private static SliceRequest slice(RequestedSlice slice) {
    return new SliceRequest(block(slice.block()), slice.version(), slice.offset(), slice.length());
  }

  private static <T> List<T> list(int count, IntFunction<T> element) {
    List<T> list = new ArrayList<>(within(count, 1, Limits.BLOCKS, "blocks"));
    for (int i = 0; i < count; i++) {
      list.add(element.apply(i));
    }
    return list;
  }

  private static String text(@Nullable ByteBuffer field) {
    // One UTF-16 unit takes at most three bytes.
    String text = new String(bytes(field, 0, 3 * Limits.TEXT_CHARS), UTF_8);
    within(text.length(), 0, Limits.TEXT_CHARS, "characters");
    return text;
  }

  private static byte[] bytes(@Nullable ByteBuffer field, int min, int max) {
    if (field == null) {
      throw new IllegalArgumentException("a field is missing");
    }
    byte[] bytes = new byte[within(field.remaining(), min, max, "bytes in a field")];
    field.get(bytes);
    return bytes;
  }

  private static int within(int value, int min, int max, String what) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%d %s, where %d to %d are allowed".formatted(value, what, min, max));
    }
    return value;
  }
}
