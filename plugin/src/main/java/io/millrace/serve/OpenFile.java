package io.millrace.serve;

import io.millrace.log.Loggers;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * A file that threads read at once. Reduce tasks take its partitions roughly in order, so when
 * small reads follow each other, one system call fetches the next several. Unlike a mapping, this
 * cannot crash the JVM if the file shrinks.
 */
final class OpenFile implements Closeable {
  private static final int AHEAD_BYTES = 16 * 1024;
  private static final int SMALL_BYTES = AHEAD_BYTES / 4;

  /** Bytes of the file, which never change once they are here. */
  private record Ahead(long start, ByteBuffer bytes) {}

  private final FileChannel channel;
  private final FileIdentity identity;
  private volatile Ahead last = new Ahead(0, ByteBuffer.allocate(0));
  private volatile long lastEnd = Long.MAX_VALUE;

  OpenFile(FileChannel channel, FileIdentity identity) {
    this.channel = channel;
    this.identity = identity;
  }

  FileIdentity identity() {
    return identity;
  }

  /** Fills the target with the bytes that come before {@code end}. */
  void readUpTo(long end, ByteBuffer target) throws IOException {
    int length = target.remaining();
    long start = end - length;
    long gap = start - lastEnd;
    lastEnd = end;
    ByteBuffer ahead = inMemory(start, length);
    if (ahead == null && length <= SMALL_BYTES && gap >= 0 && gap <= SMALL_BYTES) {
      ByteBuffer bytes = ByteBuffer.allocate(AHEAD_BYTES);
      channel.read(bytes, start);
      last = new Ahead(start, bytes.flip());
      ahead = inMemory(start, length);
    }
    if (ahead != null) {
      target.put(ahead);
    }
    while (target.hasRemaining()) {
      if (channel.read(target, end - target.remaining()) < 0) {
        throw new EOFException("its file ends %d bytes too soon".formatted(target.remaining()));
      }
    }
  }

  /** Those bytes, if they have been read ahead. */
  @Nullable ByteBuffer inMemory(long start, long length) {
    Ahead current = last;
    long at = start - current.start();
    if (at < 0 || length > current.bytes().limit() - at) {
      return null;
    }
    lastEnd = start + length;
    return current.bytes().slice((int) at, (int) length);
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      Loggers.of(OpenFile.class).debug("Could not close a shuffle file.", e);
    }
  }
}
