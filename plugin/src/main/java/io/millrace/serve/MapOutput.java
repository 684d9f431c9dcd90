package io.millrace.serve;

import io.millrace.wire.BlockId;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** One version of a map task's index and data file. It holds nothing of their contents. */
final class MapOutput {
  /** How long a cached file is trusted. A look at the disk for each block would cost too much. */
  private static final long TRUST_FOR = TimeUnit.SECONDS.toNanos(1);

  private final Path indexFile;
  private final Path dataFile;
  private final FileIdentity index;
  private final FileIdentity data;
  private final int version;

  // Copies from the identities, each of which would cost a cache miss for every block.
  private final long partitions;
  private final long dataBytes;

  private volatile long checkedAt;

  MapOutput(ShuffleFiles.Locator locator, int shuffleId, long mapId, long now) throws IOException {
    this.indexFile = locator.indexFile(shuffleId, mapId);
    this.dataFile = locator.dataFile(shuffleId, mapId);
    this.index = FileIdentity.of(indexFile);
    this.data = FileIdentity.of(dataFile);
    this.version = Objects.hash(index, data);
    this.partitions = Math.max(0, index.size() / Long.BYTES - 1);
    this.dataBytes = data.size();
    this.checkedAt = now;
  }

  int version() {
    return version;
  }

  long partitions() {
    return partitions;
  }

  boolean isSameAs(MapOutput other) {
    return index.equals(other.index) && data.equals(other.data);
  }

  boolean isTrusted(long now) {
    return now - checkedAt < TRUST_FOR;
  }

  /** Whether the files are still these. */
  boolean isCurrent(long now) throws IOException {
    if (isTrusted(now)) {
      return true;
    }
    boolean same =
        index.equals(FileIdentity.of(indexFile)) && data.equals(FileIdentity.of(dataFile));
    if (same) {
      checkedAt = now;
    }
    return same;
  }

  void requireListed(BlockId block) throws NoSuchFileException {
    if (block.endReduce() > partitions()) {
      throw new NoSuchFileException(
          "%s lists only %d partitions".formatted(indexFile, partitions()));
    }
  }

  /** Whether a block's offsets, as the index gives them, fit the data file. */
  boolean hasBytes(long start, long end) {
    // A map task that wrote nothing may have no data file.
    return start >= 0 && start <= end && (start == end || end <= dataBytes);
  }

  void requireBytes(long start, long end) throws IOException {
    if (hasBytes(start, end)) {
      return;
    }
    if (start < 0 || end < start) {
      throw new IOException(
          "%s is corrupt: the block runs from %d to %d".formatted(indexFile, start, end));
    }
    throw dataBytes < 0
        ? new NoSuchFileException(dataFile.toString())
        : new EOFException(
            "%s has %d bytes, and the block ends at %d".formatted(dataFile, dataBytes, end));
  }

  /** Opens the index file, unless another has taken its place. */
  OpenFile openIndex() throws IOException {
    return new OpenFile(open(indexFile, index), index);
  }

  /** Opens the data file, unless another has taken its place. */
  OpenFile openData() throws IOException {
    return new OpenFile(openDataChannel(), data);
  }

  FileChannel openDataChannel() throws IOException {
    return open(dataFile, data);
  }

  boolean isData(OpenFile file) {
    return data.equals(file.identity());
  }

  private static FileChannel open(Path file, FileIdentity identity) throws IOException {
    FileChannel channel = FileChannel.open(file);
    try {
      identity.requireOf(file);
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }
}
