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
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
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
  private final Crew crew;

  Packer(BlockStore store, PageCache pageCache, Crew crew) {
    this.store = store;
    this.pageCache = pageCache;
    this.crew = crew;
  }

  /** The description ends at the first block that fails; those after it have the same cause. */
  Message.MetadataResponse describe(List<BlockId> blocks) {
    Extent[] extents = new Extent[blocks.size()];
    Crew.Fault fault = crew.share(blocks.size(), i -> extents[i] = store.describe(blocks.get(i)));
    String reason = "";
    if (fault != null) {
      Failure failure = failure(blocks.get(fault.item()), fault);
      Arrays.fill(extents, fault.item(), extents.length, Extent.failed(failure.cause()));
      reason = failure.reason();
    }
    return new Message.MetadataResponse(List.of(extents), reason);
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
    Packing packing = new Packing(store, slices, window, sendsFiles);
    Crew.Fault fault = crew.share(slices.size(), packing::add);
    if (fault != null) {
      packing.discard();
      return new Refused(failure(slices.get(fault.item()).block(), fault));
    }
    try {
      List<Part> parts = packing.parts();
      pageCache.load(parts);
      return new Filled(
          new Session.Packed(parts, slices.stream().mapToInt(SliceRequest::length).sum()));
    } catch (RuntimeException | Error e) {
      packing.discard();
      throw e;
    }
  }

  private static Failure failure(BlockId block, Crew.Fault fault) {
    Throwable e = fault.cause();
    return e instanceof NoSuchFileException
        ? new Failure(
            Cause.BLOCK_MISSING,
            fault.item(),
            "block %s is missing (%s)".formatted(block, e.getMessage()))
        : new Failure(
            Cause.BLOCK_UNREADABLE,
            fault.item(),
            "block %s is unreadable (%s)".formatted(block, e));
  }
}
