package io.millrace.serve;

import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One version of a map task's index and data file. */
final class MapOutput {
  /** Spark's own limit is 2^24 partitions. */
  private static final long MAX_INDEX_BYTES = ((1L << 24) + 1) * Long.BYTES;

  /** How long a cached file is trusted. A look at the disk for each block would cost too much. */
  private static final long TRUST_FOR = TimeUnit.SECONDS.toNanos(1);

  /** What the cache counts for an entry, beside its offsets. */
  private static final int OVERHEAD_BYTES = 512;

  /** Tells one file from another that took its place. An absent file has size -1. */
  private record Stamp(@Nullable Object key, long size, long modified) {
    static Stamp of(Path file) throws IOException {
      try {
        BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
        return new Stamp(
            found.fileKey(), found.size(), found.lastModifiedTime().to(TimeUnit.NANOSECONDS));
      } catch (NoSuchFileException e) {
        return new Stamp(null, -1, 0);
      }
    }
  }

  private final int shuffleId;
  private final Path indexFile;
  private final Path dataFile;
  private final Stamp index;
  private final Stamp data;
  private final int version;
  private final long[] offsets;
  private volatile long checkedAt;

  MapOutput(ShuffleFiles.Locator locator, int shuffleId, long mapId, long now) throws IOException {
    this.shuffleId = shuffleId;
    this.indexFile = locator.indexFile(shuffleId, mapId);
    this.dataFile = locator.dataFile(shuffleId, mapId);
    this.index = Stamp.of(indexFile);
    this.data = Stamp.of(dataFile);
    this.version = Objects.hash(index, data);
    this.checkedAt = now;
    if (index.size() > MAX_INDEX_BYTES) {
      throw new IOException(
          "%s has %d bytes, too many for an index".formatted(indexFile, index.size()));
    }
    LongBuffer read = ByteBuffer.wrap(Files.readAllBytes(indexFile)).asLongBuffer();
    offsets = new long[read.remaining()];
    read.get(offsets);
  }

  int shuffleId() {
    return shuffleId;
  }

  int weight() {
    return OVERHEAD_BYTES + offsets.length * Long.BYTES;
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
    if (block.endReduce() >= offsets.length) {
      throw new NoSuchFileException(
          "%s lists only %d partitions".formatted(indexFile, Math.max(0, offsets.length - 1)));
    }
    long start = start(block);
    long end = offsets[block.endReduce()];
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
    long length =
        block.endReduce() < offsets.length ? offsets[block.endReduce()] - start(block) : -1;
    ByteBuffer bytes = length < 0 ? null : file.inMemory(start(block), length);
    return bytes == null ? null : new BlockStore.Resident(version, bytes);
  }

  long start(BlockId block) {
    return offsets[block.startReduce()];
  }

  /** Opens the data file, unless another has taken its place. */
  OpenFile open() throws IOException {
    FileChannel channel = FileChannel.open(dataFile);
    try {
      if (!data.equals(Stamp.of(dataFile))) {
        throw new IOException(dataFile + " has changed");
      }
      return new OpenFile(channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }
}
