package io.millrace.serve;

import io.millrace.connection.Session;
import io.millrace.rpc.Part;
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
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Answers requests from a store. What may wait runs on I/O threads, and turns any fault into a
 * failure.
 */
final class Packer {

  /** What came of filling a window. */
  sealed interface Result {}

  record Filled(Session.Packed packed) implements Result {}

  record Refused(Failure failure) implements Result {}

  /** As much as the serving loop copies itself, where a change of thread would cost more. */
  private static final int RESIDENT_BYTES = 16 * 1024;

  private final BlockStore store;
  private final PageCache pageCache;

  Packer(BlockStore store, PageCache pageCache) {
    this.store = store;
    this.pageCache = pageCache;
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

  /** Answers without waiting, which spares two changes of thread; or returns null. */
  @Nullable Filled fillAtOnce(Message.Request request, ByteBuffer window, boolean sendsFiles) {
    if (request instanceof Message.TransferRequest transfer) {
      return sendsFiles ? fromOpenFiles(transfer) : null;
    }
    return fromMemory((Message.MetadataRequest) request, window);
  }

  private @Nullable Filled fromOpenFiles(Message.TransferRequest transfer) {
    if (!(store instanceof ShuffleFiles files)
        || !isRunOfLargeBlocks(transfer.slices())
        || !pageCache.allowsUnchecked()) {
      return null;
    }
    List<Part> parts = new ArrayList<>();
    for (SliceRequest slice : transfer.slices()) {
      Part part = orNull(() -> files.lendAtOnce(slice));
      if (part == null) {
        parts.forEach(Part::discard);
        return null;
      }
      parts.add(part);
    }
    return new Filled(new Session.Packed(parts, (int) transfer.bytes()));
  }

  /** A request may begin and end inside a block, so two of its slices may be small. */
  private static boolean isRunOfLargeBlocks(List<SliceRequest> slices) {
    int small = 0;
    for (SliceRequest slice : slices) {
      small += slice.length() < Limits.FILE_SLICE_BYTES ? 1 : 0;
    }
    return small <= 2 && small < slices.size();
  }

  private @Nullable Filled fromMemory(Message.MetadataRequest metadata, ByteBuffer window) {
    List<BlockStore.Resident> found = new ArrayList<>();
    List<Extent> extents = new ArrayList<>();
    int bytes = 0;
    for (BlockId block : metadata.blocks()) {
      BlockStore.Resident resident = orNull(() -> store.resident(block));
      if (resident == null || resident.bytes().remaining() > RESIDENT_BYTES - bytes) {
        return null;
      }
      bytes += resident.bytes().remaining();
      found.add(resident);
      extents.add(new Extent(resident.bytes().remaining(), resident.version()));
    }
    Encoder.writeLead(new Message.MetadataResponse(extents, ""), window);
    found.forEach(resident -> window.put(resident.bytes().slice()));
    return new Filled(new Session.Packed(List.of(new Part.InMemory(window.flip())), bytes));
  }

  /** With {@code sendsFiles}, large slices stay in their files. */
  Result fill(Message.Request request, ByteBuffer window, boolean sendsFiles) {
    if (request instanceof Message.TransferRequest transfer) {
      return pack(transfer.slices(), window, sendsFiles);
    }
    List<BlockId> blocks = ((Message.MetadataRequest) request).blocks();
    Message.MetadataResponse metadata = describe(blocks);
    Encoder.writeLead(metadata, window);
    boolean whole = metadata.reason().isEmpty();
    return pack(
        whole ? leadingSlices(blocks, metadata.extents(), window.remaining()) : List.of(),
        window,
        sendsFiles);
  }

  private static <T> @Nullable T orNull(Callable<@Nullable T> shortCut) {
    try {
      return shortCut.call();
    } catch (Exception | Error e) {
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

  private Result pack(List<SliceRequest> slices, ByteBuffer window, boolean sendsFiles) {
    List<Part> parts = new ArrayList<>();
    int inParts = 0;
    int blockBytes = 0;
    for (int i = 0; i < slices.size(); i++) {
      SliceRequest slice = slices.get(i);
      blockBytes += slice.length();
      try {
        if (sendsFiles && slice.length() >= Limits.FILE_SLICE_BYTES) {
          inParts = addPart(window, inParts, parts);
          parts.add(apart(slice));
        } else {
          read(slice, window);
        }
      } catch (IOException | RuntimeException | Error e) {
        parts.forEach(Part::discard);
        return new Refused(failure(slice.block(), i, e));
      }
    }
    addPart(window, inParts, parts);
    pageCache.load(parts);
    return new Filled(new Session.Packed(parts, blockBytes));
  }

  private Part apart(SliceRequest slice) throws IOException {
    if (store instanceof ShuffleFiles files) {
      return files.lend(slice);
    }
    ByteBuffer copy = ByteBuffer.allocate(slice.length());
    read(slice, copy);
    return new Part.InMemory(copy.flip());
  }

  /** Adds what the window has gained since {@code start}, and returns its end. */
  private static int addPart(ByteBuffer window, int start, List<Part> parts) {
    if (window.position() > start) {
      parts.add(new Part.InMemory(window.slice(start, window.position() - start)));
    }
    return window.position();
  }

  private void read(SliceRequest slice, ByteBuffer window) throws IOException {
    int end = window.position() + slice.length();
    if (slice.length() > 0) {
      store.read(slice, window.limit(end));
    }
    // What the store left unfilled would be another request's bytes.
    if (window.position() != end) {
      throw new EOFException("the store did not fill the slice");
    }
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
