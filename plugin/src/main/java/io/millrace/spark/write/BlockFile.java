package io.millrace.spark.write;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Checksum;
import org.apache.spark.SparkEnv;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.io.ZStdCompressionCodec;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A temporary file that gets a block for each partition in turn: compressed, encrypted and summed,
 * as Spark's settings say. Closing deletes it, unless it was kept or renamed.
 */
final class BlockFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BlockFile.class);
  private static final int BUFFER_BYTES = 128 * 1024;

  private final File path;
  private final WriteTask task;
  private final @Nullable Checksum checksum;
  private final long[] lengths;
  private final long[] checksums;
  private final BlockStream encryptor;
  private final BlockStream compressor;
  private final OutputStream buffer;
  private final FileOutputStream disk;
  private int partition;
  private long size;
  private long writeNanos;
  private boolean finished;
  private boolean kept;

  BlockFile(File path, WriteTask task) throws IOException {
    this.path = path;
    this.task = task;
    checksum = task.options().newChecksum().orElse(null);
    lengths = new long[task.partitions()];
    checksums = new long[checksum == null ? 0 : lengths.length];
    SerializerManager streams = SparkEnv.get().serializerManager();
    Stored stored = new Stored();
    encryptor = WrappedStream.forEachBlock(() -> streams.wrapForEncryption(stored));
    compressor = newCompressor(task.options(), encryptor);
    buffer = new BufferedOutputStream(new Timed(), BUFFER_BYTES);
    disk = new FileOutputStream(path);
  }

  private static BlockStream newCompressor(WriteOptions options, BlockStream target) {
    CompressionCodec codec = options.codec().orElse(null);
    if (codec == null) {
      return WrappedStream.forEachBlock(() -> target);
    } else if (codec instanceof LZ4CompressionCodec) {
      return new Lz4Compressor(target, options.lz4FrameBytes());
    } else if (codec instanceof ZStdCompressionCodec) {
      return WrappedStream.forAllBlocks(() -> codec.compressedContinuousOutputStream(target));
    }
    return WrappedStream.forEachBlock(() -> codec.compressedOutputStream(target));
  }

  /** Takes the current block's serialized records. */
  OutputStream plain() {
    return compressor;
  }

  /** Takes parts of the current block that are compressed already, before any that are not. */
  OutputStream compressed() {
    return encryptor;
  }

  void endBlock() throws IOException {
    compressor.endBlock();
    encryptor.endBlock();
    if (checksum != null) {
      checksums[partition] = checksum.getValue();
      checksum.reset();
    }
    partition++;
  }

  /** After the last block. */
  void finish() throws IOException {
    buffer.flush();
    disk.close();
    finished = true;
  }

  void keep() {
    kept = true;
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
    finished = true;
    compressor.release();
    encryptor.release();
    JavaUtils.closeQuietly(disk);
    if (!kept) {
      delete(path);
    }
  }

  static void delete(File path) {
    if (!path.delete() && path.exists()) {
      LOG.warn("Could not delete the temporary file {}.", path);
    }
  }

  /** The bytes as they are stored. It drops what a codec still writes as it is released. */
  private final class Stored extends BlockStream {
    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (finished) {
        return;
      }
      if (checksum != null) {
        checksum.update(bytes, offset, length);
      }
      lengths[partition] += length;
      size += length;
      buffer.write(bytes, offset, length);
    }
  }

  private final class Timed extends BlockStream {
    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      task.context().killTaskIfInterrupted();
      long start = System.nanoTime();
      disk.write(bytes, offset, length);
      writeNanos += System.nanoTime() - start;
    }
  }
}
