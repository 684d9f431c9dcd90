package io.millrace.spark.write;

import io.millrace.log.Loggers;
import io.millrace.spark.codec.Encryption;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.Checksum;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * A temporary file that gets a block for each partition in turn, and notes their lengths and
 * checksums. Closing deletes it, unless it was renamed.
 */
final class BlockFile implements AutoCloseable {
  private static final Logger LOG = Loggers.of(BlockFile.class);

  /** Written only when full: Linux caches aligned writes in large pages, for a quarter less. */
  private static final int BUFFER_BYTES = 128 * 1024;

  private final File path;
  private final WriteTask task;
  private final @Nullable Checksum checksum;
  private final long[] lengths;
  private final long[] checksums;
  private final Compression compression;
  private final BlockStream encryptor;
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
  private final FileOutputStream disk;
  private int partition;
  private boolean begun;
  private boolean closed;
  private long size;
  private long writeNanos;

  BlockFile(File path, WriteTask task, Compression compression) throws IOException {
    this.path = path;
    this.task = task;
    checksum = task.options().newChecksum().orElse(null);
    lengths = new long[task.partitions()];
    checksums = new long[checksum == null ? 0 : lengths.length];
    this.compression = compression;
    encryptor = WrappedStream.encrypting(Encryption.of(SparkEnv.get()), new Stored());
    disk = new FileOutputStream(path);
  }

  /** Takes the current block's serialized records. */
  BlockStream plain() {
    if (!begun) {
      compression.begin(partition, encryptor);
      begun = true;
    }
    return compression;
  }

  /** The same, for a block that the compression has written before. */
  BlockStream plainAgain() {
    compression.forget(partition);
    return plain();
  }

  /** Takes parts of the current block that are compressed already, before any that are not. */
  OutputStream compressed() {
    return encryptor;
  }

  void endBlock() throws IOException {
    if (begun) {
      compression.endBlock();
      begun = false;
    }
    encryptor.endBlock();
    if (checksum != null) {
      checksums[partition] = checksum.getValue();
      checksum.reset();
    }
    partition++;
  }

  /** After the last block. */
  void finish() throws IOException {
    writeBuffer();
    if (task.options().sync()) {
      long start = System.nanoTime();
      disk.getChannel().force(true);
      writeNanos += System.nanoTime() - start;
    }
    disk.close();
  }

  File path() {
    return path;
  }

  long[] lengths() {
    return lengths;
  }

  /** Empty if checksums are off. */
  long[] checksums() {
    return checksums;
  }

  long size() {
    return size;
  }

  long writeNanos() {
    return writeNanos;
  }

  @Override
  public void close() {
    closed = true;
    encryptor.release();
    JavaUtils.closeQuietly(disk);
    delete(path);
  }

  static void delete(File path) {
    if (!path.delete() && path.exists()) {
      LOG.warn("Could not delete the temporary file {}.", path);
    }
  }

  private void writeBuffer() throws IOException {
    task.context().killTaskIfInterrupted();
    long start = System.nanoTime();
    disk.write(buffer.array(), 0, buffer.position());
    writeNanos += System.nanoTime() - start;
    buffer.clear();
  }

  /** The bytes as they are stored. */
  private final class Stored extends BlockStream {
    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (closed) {
        return; // What a cipher still writes as it is released belongs to no block.
      }
      if (checksum != null) {
        checksum.update(bytes, offset, length);
      }
      lengths[partition] += length;
      size += length;
      for (int done = 0; done < length; ) {
        int count = Math.min(length - done, buffer.remaining());
        buffer.put(bytes, offset + done, count);
        done += count;
        if (!buffer.hasRemaining()) {
          writeBuffer();
        }
      }
    }
  }
}
