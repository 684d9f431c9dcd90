package io.millrace.serve;

import io.millrace.log.Loggers;
import io.millrace.rpc.Part;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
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

  private final Path path;
  private final FileChannel channel;
  private final Stamp stamp;
  private final AtomicInteger holders = new AtomicInteger(1);
  private final AtomicBoolean heldByOpener = new AtomicBoolean(true);
  private volatile Ahead last = new Ahead(0, ByteBuffer.allocate(0));
  private volatile long lastEnd = Long.MAX_VALUE;

  OpenFile(Path path, FileChannel channel, Stamp stamp) {
    this.path = path;
    this.channel = channel;
    this.stamp = stamp;
  }

  Stamp stamp() {
    return stamp;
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

  /** A part that keeps the file open until it is discarded. */
  Part.InFile lend(long start, int length) throws ClosedChannelException {
    if (!channel.isOpen() || holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      throw new ClosedChannelException();
    }
    AtomicBoolean held = new AtomicBoolean(true);
    return new Part.InFile(path, channel, start, length, () -> letGo(held));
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

  /** The file stays open for the parts that it has lent. */
  @Override
  public void close() {
    letGo(heldByOpener);
  }

  private void letGo(AtomicBoolean held) {
    try {
      if (held.getAndSet(false) && holders.decrementAndGet() == 0) {
        channel.close();
      }
    } catch (IOException e) {
      Loggers.of(OpenFile.class).debug("Could not close a shuffle file.", e);
    }
  }
}
