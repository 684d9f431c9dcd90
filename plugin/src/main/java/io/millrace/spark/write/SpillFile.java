package io.millrace.spark.write;

import io.millrace.spark.codec.Encryption;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;

/**
 * All of a map task's spills, one after another. Closing deletes it.
 *
 * <p>A spill is a row of segments in the order of their partitions. Each is a partition's number, a
 * length, and that many stored bytes. So a spill costs a few bytes of memory and no descriptor,
 * however many partitions it has.
 */
final class SpillFile implements AutoCloseable {
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  /** The partition of the empty segment that ends a spill. */
  private static final int END = -1;

  private final WriteTask task;
  private final File path;
  private final RandomAccessFile file;
  private final ByteBuffer buffer = ByteBuffer.allocate(256 * 1024);
  private final List<Cursor> spills = new ArrayList<>();
  private final Encryption encryption = Encryption.of(SparkEnv.get());
  private final Segments segments = new Segments();
  private long size;
  private long writeNanos;

  SpillFile(WriteTask task) throws IOException {
    this.task = task;
    path = SparkEnv.get().blockManager().diskBlockManager().createTempShuffleBlock()._2();
    file = new RandomAccessFile(path, "rw");
  }

  /**
   * Adds a spill and gives its size. If it fails, the next spill takes its place, unless blocks
   * have paused.
   *
   * @param pauses whether each block goes on where it stops, in place of ending
   */
  long append(Chunks chunks, Compression compression, boolean pauses) throws IOException {
    requireWhole();
    file.seek(size);
    segments.begin();
    BlockStream encryptor = WrappedStream.encrypting(encryption, segments);
    boolean whole = false;
    try {
      for (int partition = 0, all = task.partitions(); partition < all; partition++) {
        if (chunks.holds(partition)) {
          segments.switchTo(partition);
          compression.begin(partition, encryptor);
          chunks.copy(partition, compression);
          if (pauses) {
            compression.pause();
          } else {
            compression.endBlock();
          }
          encryptor.endBlock();
        }
      }
      whole = true;
    } finally {
      if (!whole) { // They may be in the middle of a block.
        compression.release();
        encryptor.release();
      }
    }
    segments.finish();
    long start = size;
    long end = file.getFilePointer();
    spills.add(new Cursor(start));
    size = end;
    return end - start;
  }

  /** Copies a partition's bytes, decrypted but still compressed. Partitions go in order, from 0. */
  void copy(int partition, OutputStream target) throws IOException {
    if (partition == 0) {
      requireWhole();
    }
    for (Cursor spill : spills) {
      if (spill.partition == partition) {
        try (InputStream piece = encryption.decrypt(new Piece(spill))) {
          piece.transferTo(target);
        }
      }
    }
  }

  long writeNanos() {
    return writeNanos;
  }

  @Override
  public void close() {
    JavaUtils.closeQuietly(file);
    BlockFile.delete(path);
  }

  private void requireWhole() throws IOException {
    if (file.length() < size) {
      throw new EOFException(
          "The spill %s has %d bytes where %d were written.".formatted(path, file.length(), size));
    }
  }

  /** Cuts a spill's stored bytes into segments, none longer than the buffer. */
  private final class Segments extends BlockStream {
    private int partition;

    /** Where the open segment's bytes start in the buffer; 0 if none is open. */
    private int start;

    void begin() {
      buffer.clear();
      start = 0;
    }

    void switchTo(int next) {
      closeSegment();
      partition = next;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        if (start == 0 || !buffer.hasRemaining()) {
          openSegment();
        }
        int count = Math.min(length - done, buffer.remaining());
        buffer.put(bytes, offset + done, count);
        done += count;
      }
    }

    void finish() throws IOException {
      switchTo(END);
      openSegment();
      writeBuffer();
    }

    private void openSegment() throws IOException {
      closeSegment();
      if (buffer.remaining() <= HEADER_BYTES) {
        writeBuffer();
      }
      start = buffer.putInt(partition).putInt(0).position();
    }

    private void closeSegment() {
      if (start > 0) {
        buffer.putInt(start - Integer.BYTES, buffer.position() - start);
        start = 0;
      }
    }

    private void writeBuffer() throws IOException {
      task.context().killTaskIfInterrupted();
      long began = System.nanoTime();
      file.write(buffer.array(), 0, buffer.position());
      writeNanos += System.nanoTime() - began;
      buffer.clear();
    }
  }

  /** A spill's next segment. */
  private final class Cursor {
    private long position;
    private int partition;
    private int length;

    Cursor(long start) throws IOException {
      position = start;
      load();
    }

    /** Puts the segment's bytes into the buffer, and learns of the next in the same read. */
    void load() throws IOException {
      int loaded = length;
      file.seek(position);
      file.readFully(buffer.array(), 0, loaded + HEADER_BYTES);
      position += loaded + HEADER_BYTES;
      partition = buffer.clear().getInt(loaded);
      length = buffer.getInt(loaded + Integer.BYTES);
      buffer.limit(loaded);
    }
  }

  /** What one spill holds of the partition that it has reached. */
  private final class Piece extends InputStream {
    private final Cursor spill;
    private final int partition;

    Piece(Cursor spill) {
      this.spill = spill;
      this.partition = spill.partition;
      buffer.limit(0);
    }

    @Override
    public int read() throws IOException {
      return fill() ? Byte.toUnsignedInt(buffer.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (!fill()) {
        return -1;
      }
      int count = Math.min(length, buffer.remaining());
      buffer.get(target, offset, count);
      return count;
    }

    @Override
    public long transferTo(OutputStream target) throws IOException {
      long total = 0;
      for (; fill(); buffer.limit(0)) {
        target.write(buffer.array(), buffer.position(), buffer.remaining());
        total += buffer.remaining();
      }
      return total;
    }

    private boolean fill() throws IOException {
      if (!buffer.hasRemaining() && spill.partition == partition) {
        spill.load();
      }
      return buffer.hasRemaining();
    }
  }
}
