package io.millrace.serve;

import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Encoder;
import io.millrace.wire.Extent;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.SliceRequest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers requests from a store. What may wait runs on I/O threads, and turns any fault into a
 * failure.
 */
final class Packer {

  /** What came of filling a window. */
  sealed interface Result {}

  /** {@code length} is all that must be sent, and {@code blockBytes} is that less the metadata. */
  record Packed(int length, int blockBytes) implements Result {}

  record Refused(Failure failure) implements Result {}

  /** As much as the serving loop copies itself, where a change of thread would cost more. */
  private static final int RESIDENT_BYTES = 16 * 1024;

  private final BlockStore store;

  Packer(BlockStore store) {
    this.store = store;
  }

  Message.MetadataResponse describe(List<BlockId> blocks) {
    List<Extent> extents = new ArrayList<>(blocks.size());
    String firstReason = "";
    for (BlockId block : blocks) {
      try {
        extents.add(store.describe(block));
      } catch (IOException | RuntimeException | Error e) {
        Failure failure = failure(block, extents.size(), e);
        extents.add(Extent.failed(failure.cause()));
        firstReason = firstReason.isEmpty() ? failure.reason() : firstReason;
      }
    }
    return new Message.MetadataResponse(extents, firstReason);
  }

  /** Answers a small first request from memory, without waiting; or returns null. */
  @Nullable Packed fillFromMemory(Message.Request request, ByteBuffer window) {
    if (!(request instanceof Message.MetadataRequest metadata)) {
      return null;
    }
    List<BlockStore.Resident> found = new ArrayList<>();
    List<Extent> extents = new ArrayList<>();
    int bytes = 0;
    for (BlockId block : metadata.blocks()) {
      BlockStore.Resident resident = resident(block);
      if (resident == null || resident.bytes().remaining() > RESIDENT_BYTES - bytes) {
        return null;
      }
      bytes += resident.bytes().remaining();
      found.add(resident);
      extents.add(new Extent(resident.bytes().remaining(), resident.version()));
    }
    Encoder.writeLead(new Message.MetadataResponse(extents, ""), window);
    found.forEach(resident -> window.put(resident.bytes().slice()));
    return new Packed(window.position(), bytes);
  }

  Result fill(Message.Request request, ByteBuffer window) {
    if (request instanceof Message.TransferRequest transfer) {
      return pack(transfer.slices(), window);
    }
    List<BlockId> blocks = ((Message.MetadataRequest) request).blocks();
    Message.MetadataResponse metadata = describe(blocks);
    Encoder.writeLead(metadata, window);
    boolean whole = metadata.reason().isEmpty();
    return pack(
        whole ? leadingSlices(blocks, metadata.extents(), window.remaining()) : List.of(), window);
  }

  private BlockStore.@Nullable Resident resident(BlockId block) {
    try {
      return store.resident(block);
    } catch (RuntimeException | Error e) {
      // The usual way serves the block, or reports what is wrong with it.
      return null;
    }
  }

  private static List<SliceRequest> leadingSlices(
      List<BlockId> blocks, List<Extent> extents, int room) {
    long total = 0;
    for (Extent extent : extents) {
      total += Math.min(extent.length(), room + 1L);
    }
    List<SliceRequest> slices = new ArrayList<>();
    // Nothing overlaps with the first window, so it is kept short when others must follow.
    for (int i = 0, left = total <= room ? room : room / 8; i < blocks.size() && left > 0; i++) {
      int length = (int) Math.min(extents.get(i).length(), left);
      slices.add(new SliceRequest(blocks.get(i), extents.get(i).version(), 0, length));
      left -= length;
    }
    return slices;
  }

  private Result pack(List<SliceRequest> slices, ByteBuffer window) {
    int start = window.position();
    for (int i = 0; i < slices.size(); i++) {
      SliceRequest slice = slices.get(i);
      int end = window.position() + slice.length();
      try {
        if (slice.length() > 0) {
          store.read(slice, window.limit(end));
        }
        // What the store left unfilled would be another request's bytes.
        if (window.position() != end) {
          throw new EOFException("the store did not fill the slice");
        }
      } catch (IOException | RuntimeException | Error e) {
        return new Refused(failure(slice.block(), i, e));
      }
    }
    return new Packed(window.position(), window.position() - start);
  }

  private static Failure failure(BlockId block, int position, Throwable e) {
    return e instanceof NoSuchFileException
        ? new Failure(
            Cause.BLOCK_MISSING,
            position,
            "block %s is missing (%s)".formatted(block, e.getMessage()))
        : new Failure(
            Cause.BLOCK_UNREADABLE, position, "block %s is unreadable (%s)".formatted(block, e));
  }
}
