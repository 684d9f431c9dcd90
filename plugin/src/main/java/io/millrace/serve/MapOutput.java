package io.millrace.serve;

import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One version of a map task's index and data file. */
final class MapOutput {
  /** How long a cached file is trusted. A look at the disk for each block would cost too much. */
  private static final long TRUST_FOR = TimeUnit.SECONDS.toNanos(1);

  /** What the cache counts for an entry, beside its offsets. */
  private static final int OVERHEAD_BYTES = 512;

  private final int shuffleId;
  private final Path indexFile;
  private final Path dataFile;
  private final Stamp index;
  private final Stamp data;
  private final int version;
  private final Index offsets;
  private volatile long checkedAt;

  MapOutput(ShuffleFiles.Locator locator, int shuffleId, long mapId, long mostInMemory, long now)
      throws IOException {
    this.shuffleId = shuffleId;
    this.indexFile = locator.indexFile(shuffleId, mapId);
    this.dataFile = locator.dataFile(shuffleId, mapId);
    this.index = Stamp.of(indexFile);
    this.data = Stamp.of(dataFile);
    this.version = Objects.hash(index, data);
    this.checkedAt = now;
    this.offsets =
        index.size() > mostInMemory
            ? new Index.OnDisk(indexFile, index)
            : Index.InMemory.read(indexFile);
  }

  int shuffleId() {
    return shuffleId;
  }

  int weight() {
    return OVERHEAD_BYTES
        + (offsets instanceof Index.InMemory ? (int) offsets.count() * Long.BYTES : 0);
  }

  boolean isTrusted(long now) {
    return now - checkedAt < TRUST_FOR;
  }

  /** Whether the files are still these. */
  boolean isCurrent(long now) throws IOException {
    if (isTrusted(now)) {
      return true;
    }
    boolean same = index.equals(Stamp.of(indexFile)) && data.equals(Stamp.of(dataFile));
    if (same) {
      checkedAt = now;
    }
    return same;
  }

  Extent extent(BlockId block) throws IOException {
    if (block.endReduce() >= offsets.count()) {
      throw new NoSuchFileException(
          "%s lists only %d partitions".formatted(indexFile, Math.max(0, offsets.count() - 1)));
    }
    long start = start(block);
    long end = offsets.offset(block.endReduce());
    if (start < 0 || end < start) {
      throw new IOException(
          "%s is corrupt: the block runs from %d to %d".formatted(indexFile, start, end));
    }
    // A map task that wrote nothing may have no data file.
    if (end > start && end > data.size()) {
      throw data.size() < 0
          ? new NoSuchFileException(dataFile.toString())
          : new EOFException(
              "%s has %d bytes, and the block ends at %d".formatted(dataFile, data.size(), end));
    }
    return new Extent(end - start, version);
  }

  BlockStore.@Nullable Resident resident(BlockId block, OpenFile file) {
    if (!(offsets instanceof Index.InMemory known) || block.endReduce() >= known.count()) {
      return null;
    }
    long start = known.offset(block.startReduce());
    long length = known.offset(block.endReduce()) - start;
    ByteBuffer bytes = length < 0 ? null : file.inMemory(start, length);
    return bytes == null ? null : new BlockStore.Resident(version, bytes);
  }

  long start(BlockId block) throws IOException {
    return offsets.offset(block.startReduce());
  }

  /** Opens the data file, unless another has taken its place. */
  OpenFile open() throws IOException {
    FileChannel channel = FileChannel.open(dataFile);
    try {
      data.requireOf(dataFile);
      return new OpenFile(channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }
}
