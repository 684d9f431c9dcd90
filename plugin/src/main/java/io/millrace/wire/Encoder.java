package io.millrace.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.FlatBufferBuilder;
import io.millrace.wire.schema.Block;
import io.millrace.wire.schema.Failure;
import io.millrace.wire.schema.Hello;
import io.millrace.wire.schema.MetadataRequest;
import io.millrace.wire.schema.MetadataResponse;
import io.millrace.wire.schema.RequestedSlice;
import io.millrace.wire.schema.Token;
import io.millrace.wire.schema.TransferRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Turns messages into FlatBuffers. */
public final class Encoder {
  private static final int INITIAL_BYTES = 256;

  private Encoder() {}

  /** Appends a message's body. */
  public static void write(Message message, ByteBuffer target) {
    target.put(encode(message));
  }

  public static ByteBuffer encode(Message message) {
    FlatBufferBuilder out = new FlatBufferBuilder(INITIAL_BYTES);
    out.finish(table(out, message));
    return out.dataBuffer();
  }

  /** Appends the metadata that leads a first window, behind its length. */
  public static void writeLead(Message.MetadataResponse metadata, ByteBuffer window) {
    int start = window.position();
    write(metadata, window.position(start + Integer.BYTES));
    int length = window.position() - start - Integer.BYTES;
    window.duplicate().order(ByteOrder.LITTLE_ENDIAN).putInt(start, length);
  }

  private static int table(FlatBufferBuilder out, Message message) {
    return switch (message.type()) {
      case HELLO -> hello(out, (Message.Hello) message);
      case CHALLENGE -> token(out, ((Message.Challenge) message).nonce());
      case PROOF -> token(out, ((Message.Proof) message).hmac());
      case WELCOME -> token(out, ((Message.Welcome) message).hmac());
      case METADATA_REQUEST -> metadataRequest(out, (Message.MetadataRequest) message);
      case METADATA_RESPONSE -> metadataResponse(out, (Message.MetadataResponse) message);
      case TRANSFER_REQUEST -> transferRequest(out, (Message.TransferRequest) message);
      case FAILURE -> failure(out, (Message.Failure) message);
      case GOODBYE -> failure(out, ((Message.Goodbye) message).why());
      case BUSY -> token(out, Bytes.EMPTY);
      case DATA -> throw new IllegalArgumentException("Data is not a control message.");
    };
  }

  private static int hello(FlatBufferBuilder out, Message.Hello hello) {
    return Hello.createHello(
        out,
        out.createString(hello.application()),
        out.createString(hello.reader()),
        hello.readerIncarnation(),
        hello.serverIncarnation(),
        out.createString(hello.digest()),
        out.createByteVector(hello.address().toArray()),
        out.createByteVector(hello.nonce().toArray()));
  }

  private static int token(FlatBufferBuilder out, Bytes value) {
    return Token.createToken(out, out.createByteVector(value.toArray()));
  }

  // FlatBuffers builds vectors from their end.
  private static int metadataRequest(FlatBufferBuilder out, Message.MetadataRequest request) {
    List<BlockId> blocks = request.blocks();
    MetadataRequest.startBlocksVector(out, blocks.size());
    for (int i = blocks.size() - 1; i >= 0; i--) {
      BlockId block = blocks.get(i);
      Block.createBlock(
          out, block.mapId(), block.shuffleId(), block.startReduce(), block.endReduce());
    }
    return MetadataRequest.createMetadataRequest(out, out.endVector(), request.firstBytes());
  }

  private static int metadataResponse(FlatBufferBuilder out, Message.MetadataResponse response) {
    int reason = reason(out, response.reason());
    List<Extent> extents = response.extents();
    MetadataResponse.startExtentsVector(out, extents.size());
    for (int i = extents.size() - 1; i >= 0; i--) {
      Extent extent = extents.get(i);
      io.millrace.wire.schema.Extent.createExtent(out, extent.length(), extent.version());
    }
    return MetadataResponse.createMetadataResponse(out, out.endVector(), reason);
  }

  private static int transferRequest(FlatBufferBuilder out, Message.TransferRequest request) {
    List<SliceRequest> slices = request.slices();
    TransferRequest.startSlicesVector(out, slices.size());
    for (int i = slices.size() - 1; i >= 0; i--) {
      SliceRequest slice = slices.get(i);
      BlockId block = slice.block();
      RequestedSlice.createRequestedSlice(
          out,
          block.mapId(),
          block.shuffleId(),
          block.startReduce(),
          block.endReduce(),
          slice.offset(),
          slice.length(),
          slice.version());
    }
    return TransferRequest.createTransferRequest(out, out.endVector());
  }

  private static int failure(FlatBufferBuilder out, Message.Failure failure) {
    return Failure.createFailure(
        out, failure.cause().code(), failure.position(), reason(out, failure.reason()));
  }

  private static int reason(FlatBufferBuilder out, String reason) {
    String cut = reason.substring(0, Math.min(reason.length(), Limits.TEXT_CHARS));
    // The JDK's encoder tolerates half a surrogate pair, where FlatBuffers' throws.
    return out.createString(UTF_8.encode(cut));
  }
}
