package io.millrace.serve;

import io.millrace.carrier.Part;
import io.millrace.carrier.Session;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Encoder;
import io.millrace.wire.Extent;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.SliceRequest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers requests from a store, and turns any fault of the store into a failure. */
final class Packer {
  /** What came of filling a window. */
  sealed interface Result {}

  record Filled(Session.Packed packed) implements Result {}

  record Refused(Failure failure) implements Result {}

  /** As much as the serving loop copies itself, where a change of thread would cost more. */
  private static final int RESIDENT_BYTES = 16 * 1024;

  private final BlockStore store;

  Packer(BlockStore store) {
    this.store = store;
  }

  /** The description ends at the first block that fails; those after it have the same cause. */
  Message.MetadataResponse describe(List<BlockId> blocks) {
    Extent[] extents = new Extent[blocks.size()];
    for (int i = 0; i < extents.length; i++) {
      try {
        extents[i] = store.describe(blocks.get(i));
      } catch (Throwable e) {
        Failure failure = failure(blocks.get(i), i, e);
        Arrays.fill(extents, i, extents.length, Extent.failed(failure.cause()));
        return new Message.MetadataResponse(List.of(extents), failure.reason());
      }
    }
    return new Message.MetadataResponse(List.of(extents), "");
  }

  /** Answers from the store's memory, without waiting; or returns null. */
  @Nullable Filled fillAtOnce(Message.Request request, ByteBuffer window) {
    if (!(request instanceof Message.MetadataRequest metadata)) {
      return null;
    }
    List<ByteBuffer> found = new ArrayList<>();
    List<Extent> extents = new ArrayList<>();
    int room = Math.min(RESIDENT_BYTES, metadata.firstBytes());
    int bytes = 0;
    for (BlockId block : metadata.blocks()) {
      BlockStore.Resident resident = resident(block);
      if (resident == null || resident.bytes().remaining() > room - bytes) {
        return null;
      }
      bytes += resident.bytes().remaining();
      found.add(resident.bytes().slice());
      extents.add(new Extent(resident.bytes().remaining(), resident.version()));
    }
    Encoder.writeLead(new Message.MetadataResponse(extents, ""), window);
    found.forEach(window::put);
    return new Filled(new Session.Packed(List.of(new Part.InMemory(window.flip())), bytes));
  }

  /** With {@code sendsFiles}, large slices stay in their files. */
  Result fill(Message.Request request, ByteBuffer window, boolean sendsFiles) {
    if (request instanceof Message.TransferRequest transfer) {
      return pack(transfer.slices(), window, sendsFiles);
    }
    Message.MetadataRequest first = (Message.MetadataRequest) request;
    Message.MetadataResponse metadata = describe(first.blocks());
    Encoder.writeLead(metadata, window);
    boolean whole = metadata.reason().isEmpty();
    return pack(
        whole ? leadingSlices(first, metadata.extents(), window.remaining()) : List.of(),
        window,
        sendsFiles);
  }

  private BlockStore.@Nullable Resident resident(BlockId block) {
    try {
      return store.resident(block);
    } catch (RuntimeException | Error e) {
      return null; // The usual way serves the block, or reports what is wrong with it.
    }
  }

  private static List<SliceRequest> leadingSlices(
      Message.MetadataRequest request, List<Extent> extents, int room) {
    long total = 0;
    for (Extent extent : extents) {
      total += Math.min(extent.length(), room + 1L);
    }
    // Nothing overlaps with the first window, so it is kept short when others must follow.
    int left = Math.min(request.firstBytes(), total <= room ? room : room / 8);
    List<SliceRequest> slices = new ArrayList<>();
    for (int i = 0; i < extents.size() && left > 0; i++) {
      int length = (int) Math.min(extents.get(i).length(), left);
      slices.add(new SliceRequest(request.blocks().get(i), extents.get(i).version(), 0, length));
      left -= length;
    }
    return slices;
  }

  /** The reply starts with what the window already holds. */
  private Result pack(List<SliceRequest> slices, ByteBuffer window, boolean sendsFiles) {
    List<Part> parts = new ArrayList<>();
    int partStart = 0;
    int bytes = 0;
    for (int i = 0; i < slices.size(); i++) {
      SliceRequest slice = slices.get(i);
      try {
        if (sendsFiles && slice.length() >= Limits.FILE_SLICE_BYTES) {
          partStart = endPart(window, partStart, parts);
          parts.add(apart(slice));
        } else {
          read(slice, window.slice(window.position(), slice.length()));
          window.position(window.position() + slice.length());
        }
        bytes += slice.length();
      } catch (Throwable e) {
        parts.forEach(Part::discard);
        return new Refused(failure(slice.block(), i, e));
      }
    }
    endPart(window, partStart, parts);
    return new Filled(new Session.Packed(parts, bytes));
  }

  /** Adds what was packed since {@code start}, and returns where the next part starts. */
  private static int endPart(ByteBuffer window, int start, List<Part> parts) {
    if (window.position() > start) {
      parts.add(new Part.InMemory(window.slice(start, window.position() - start)));
    }
    return window.position();
  }

  private Part apart(SliceRequest slice) throws IOException {
    return store instanceof ShuffleFiles files
        ? files.open(slice)
        : new Part.InMemory(read(slice, ByteBuffer.allocate(slice.length())).flip());
  }

  private ByteBuffer read(SliceRequest slice, ByteBuffer target) throws IOException {
    if (slice.length() > 0) {
      store.read(slice, target);
    }
    // What the store left unfilled would be another request's bytes.
    if (target.position() != slice.length()) {
      throw new EOFException("the store did not fill the slice");
    }
    return target;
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
