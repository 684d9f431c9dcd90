package io.millrace.spark.decode;

import io.millrace.log.Loggers;
import io.millrace.metrics.Counter;
import io.millrace.spark.codec.Decompressor;
import io.millrace.spark.codec.Encryption;
import io.millrace.spark.compat.Serializers;
import io.millrace.spark.source.Block;
import io.millrace.spark.source.ReadOptions;
import io.millrace.spark.source.ReadTask;
import io.millrace.spark.source.Sources;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.Serializer;
import org.slf4j.Logger;

/**
 * The decompressed bytes of a reader's blocks, as a series of streams: one for each deserializer.
 *
 * <p>Kryo's blocks share one stream, if the decompressor verifies each byte. Otherwise a damaged
 * record could run on into the next block unnoticed.
 *
 * <p>Bytes that are left over mean damage in Spark's formats. In a user's own they may be a
 * trailer.
 *
 * <p>It never throws an {@link IOException}, since deserializers take some of those for the end.
 */
public final class PlainStream extends InputStream {
  private static final Logger LOG = Loggers.of(PlainStream.class);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final Sources source;
  private final Object lock;
  private final ReadTask task;
  private final BlockInput input;
  private final Decompressor decompressor;
  private final boolean shared;
  private final boolean foreignSerializer;
  private final Set<BlockId> readTwice = new HashSet<>();

  private byte[] buffer = new byte[0];
  private int position;
  private int limit;
  private boolean insideBlock;

  public PlainStream(Sources source, ReadTask task, Serializer serializer) {
    this.source = source;
    this.task = task;
    ReadOptions options = task.options();
    // A user's codec gets copies, and may ask for the next from a thread that this one waits for.
    lock = options.codec().isForeign() ? new Object() : source;
    input = new BlockInput(source, options.newChecksum());
    decompressor = new BlockDecoder(input, Encryption.of(SparkEnv.get()), options, task.context());
    shared =
        decompressor.verifies()
            && Serializers.isJoinable(serializer)
            && !Serializers.isSql(serializer);
    foreignSerializer = Serializers.isForeign(serializer);
  }

  /** Begins the next stream, once the last was read to its end; false if there is none. */
  public boolean nextStream() {
    synchronized (lock) {
      task.checkAlive();
      if (foreignSerializer) {
        abandonBlock();
      } else if (!atEnd()) {
        throw Corruption.fail(input, task, new IOException("its records end before its bytes do"));
      }
      return openBlock();
    }
  }

  /** Whether this stream has no more bytes. It may have to wait for a block to tell. */
  public boolean atEnd() {
    return position == limit && !fill();
  }

  @Override
  public int read() {
    return position < limit || fill() ? Byte.toUnsignedInt(buffer[position++]) : -1;
  }

  /** It is short only at the end of a block, or of a frame where blocks share the stream. */
  @Override
  public int read(byte[] target, int offset, int length) {
    if (length > limit - position) {
      return readAcrossBuffers(target, offset, length);
    }
    System.arraycopy(buffer, position, target, offset, length);
    position += length;
    return length;
  }

  /** Four bytes as a big-endian number; negative if the stream ends first. */
  public int readLength() {
    if (limit - position < Integer.BYTES) {
      return read() << 24 | read() << 16 | read() << 8 | read();
    }
    position += Integer.BYTES;
    return (int) INTS.get(buffer, position - Integer.BYTES);
  }

  private int readAcrossBuffers(byte[] target, int offset, int length) {
    int done = 0;
    while (done < length && (position < limit || ((done == 0 || !shared) && fill()))) {
      int count = Math.min(length - done, limit - position);
      System.arraycopy(buffer, position, target, offset + done, count);
      position += count;
      done += count;
    }
    return done == 0 ? -1 : done;
  }

  /** It is 0 only at the end, as for a file. */
  @Override
  public int available() {
    return atEnd() ? 0 : limit - position;
  }

  /** Gets more bytes of this stream; false at its end. */
  private boolean fill() {
    while (position == limit && insideBlock) {
      synchronized (lock) {
        task.checkAlive();
        try {
          if (!decompress() && shared) {
            openBlock();
          }
        } catch (IOException e) {
          throw Corruption.fail(input, task, e);
        }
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
    decompressor.release();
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
      input.skipRest();
    }
    return count > 0;
  }

  private void abandonBlock() {
    position = limit;
    insideBlock = false;
    JavaUtils.closeQuietly(decompressor::closeBlock);
    input.skipRest();
  }

  private void readAgain(Block block, IOException cause) {
    task.checkAlive(); // The end of a task frees the decompressor, which is no fault of the block.
    abandonBlock();
    if (!readTwice.add(block.id())) {
      throw Corruption.fail(input, task, cause);
    }
    source.readAgain(block);
    task.executor().metrics().increment(Counter.BLOCKS_READ_AGAIN);
    LOG.warn(
        "Block {} from executor {} is corrupt ({}); reading it once more.",
        block.id(),
        block.holder().executorId(),
        cause.getMessage());
  }
}
