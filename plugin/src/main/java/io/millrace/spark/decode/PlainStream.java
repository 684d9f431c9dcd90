package io.millrace.spark.decode;

import io.millrace.metrics.Counter;
import io.millrace.spark.source.Block;
import io.millrace.spark.source.ReadOptions;
import io.millrace.spark.source.ReadTask;
import io.millrace.spark.source.Sources;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The decompressed bytes of a reader's blocks, as a series of streams: one for each deserializer.
 *
 * <p>All blocks share one stream only if their records may be concatenated and the decompressor
 * verifies each byte. Otherwise a damaged record could run on into the next block unnoticed.
 *
 * <p>It never throws an {@link IOException}, since deserializers take some of those for the end.
 */
public final class PlainStream extends InputStream {
  private static final Logger LOG = LoggerFactory.getLogger(PlainStream.class);

  private final Sources source;
  private final ReadTask task;
  private final BlockInput input;
  private final Decompressor decompressor;
  private final boolean shared;
  private final Set<BlockId> readTwice = new HashSet<>();

  private byte[] buffer = new byte[0];
  private int position;
  private int limit;
  private boolean insideBlock;

  /**
   * @param relocatable whether the serializer's streams may be concatenated
   */
  public PlainStream(Sources source, ReadTask task, boolean relocatable) {
    this.source = source;
    this.task = task;
    ReadOptions options = task.options();
    SerializerManager codecs = SparkEnv.get().serializerManager();
    input = new BlockInput(source, options.newChecksum());
    boolean plainLz4 =
        options.lz4() && !codecs.encryptionEnabled() && !options.detectCorruptEarly();
    decompressor =
        plainLz4 ? new Lz4Decompressor(input) : new CodecDecompressor(input, codecs, options);
    shared = relocatable && decompressor.verifies();
  }

  /** Begins the next stream, once the last was read to its end; false if there is none. */
  public boolean nextStream() {
    if (position < limit || (insideBlock && fill())) {
      throw Corruption.fail(input, task, new IOException("its records end before its bytes do"));
    }
    return openBlock();
  }

  /** Whether this stream has no more bytes. It may have to wait for a block to tell. */
  public boolean atEnd() {
    return position == limit && !fill();
  }

  @Override
  public int read() {
    return position < limit || fill() ? Byte.toUnsignedInt(buffer[position++]) : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    if (position == limit && !fill()) {
      return -1;
    }
    int count = Math.min(length, limit - position);
    System.arraycopy(buffer, position, target, offset, count);
    position += count;
    return count;
  }

  @Override
  public int available() {
    return limit - position;
  }

  /** Holds the {@link #available} bytes, until they have all been read. */
  public byte[] buffer() {
    return buffer;
  }

  /** Moves past some of the available bytes, and gives where they start in the buffer. */
  public int pass(int count) {
    position += count;
    return position - count;
  }

  /** Gets more bytes of this stream; false at its end. */
  private boolean fill() {
    while (position == limit && insideBlock) {
      try {
        if (!decompress() && shared) {
          openBlock();
        }
      } catch (IOException e) {
        throw Corruption.fail(input, task, e);
      }
    }
    return position < limit;
  }

  /** Until a block's first bytes are handed on, it is still safe to read it once more. */
  private boolean openBlock() {
    while (input.nextBlock()) {
      Block block = input.block();
      if (input.unread() == 0) {
        // Spark lists no empty block, so the index is damaged.
        throw block.fetchFailed("Received a zero-size buffer for block " + block.sparkId(), null);
      }
      try {
        decompressor.open();
        insideBlock = true;
        if (decompress() || !shared) {
          return true;
        }
      } catch (IOException e) {
        readAgain(block, e);
      }
    }
    return false;
  }

  private boolean decompress() throws IOException {
    int count;
    do {
      count = decompressor.fill();
    } while (count == 0);
    // Once a task has ended, its window may hold another task's bytes.
    task.checkAlive();
    buffer = decompressor.buffer();
    position = 0;
    limit = Math.max(count, 0);
    if (count < 0) {
      insideBlock = false;
      decompressor.closeBlock();
      if (input.unread() > 0) {
        throw new IOException("it ends %d bytes too soon".formatted(input.unread()));
      }
    }
    return count > 0;
  }

  private void readAgain(Block block, IOException cause) {
    insideBlock = false;
    JavaUtils.closeQuietly(decompressor::closeBlock);
    if (!readTwice.add(block.id())) {
      throw Corruption.fail(input, task, cause);
    }
    input.skipToChecksum();
    source.readAgain(block);
    task.executor().metrics().increment(Counter.BLOCKS_READ_AGAIN);
    LOG.warn(
        "Block {} from executor {} is corrupt ({}); reading it once more.",
        block.id(),
        block.holder().executorId(),
        cause.getMessage());
  }
}
