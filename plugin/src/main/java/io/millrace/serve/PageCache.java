package io.millrace.serve;

import static java.nio.file.StandardOpenOption.WRITE;

import io.millrace.log.Loggers;
import io.millrace.loop.Clock;
import io.millrace.rpc.Part;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;

/**
 * Brings parts of files into memory before they are sent. The network's thread would read them one
 * at a time, while all its connections wait.
 */
final class PageCache {
  private static final Logger LOG = Loggers.of(PageCache.class);

  /** Java cannot ask what is cached, but no disk answers this fast. */
  private static final long FROM_MEMORY = TimeUnit.MICROSECONDS.toNanos(30);

  private static final Path NOWHERE = ProcessBuilder.Redirect.DISCARD.file().toPath();

  /** The kernel reads ahead, so the start of a part may be cached while its rest is not. */
  private static final int REPLIES_AFTER_A_MISS = 32;

  private static final int UNCHECKED_IN_A_ROW = 7;

  private final AtomicInteger toLoad = new AtomicInteger();
  private final AtomicInteger unchecked = new AtomicInteger();
  private final Clock clock;

  PageCache(Clock clock) {
    this.clock = clock;
  }

  /** Only where the disk seems to be in use: loading what is cached costs a tenth of a send. */
  void load(List<Part> reply) {
    List<Part.InFile> parts =
        reply.stream().filter(Part.InFile.class::isInstance).map(Part.InFile.class::cast).toList();
    try {
      if (!parts.isEmpty() && suspectsDisk(parts.get(0))) {
        readAll(parts);
      }
    } catch (IOException e) {
      LOG.debug("Could not read ahead; the send will meet the same fault, or none.", e);
    }
  }

  /** Whether one more reply may leave without {@link #load}, which is what notices the disk. */
  boolean allowsUnchecked() {
    return toLoad.get() == 0 && unchecked.incrementAndGet() <= UNCHECKED_IN_A_ROW;
  }

  private boolean suspectsDisk(Part.InFile first) throws IOException {
    unchecked.set(0);
    if (!seemsCached(first)) {
      toLoad.set(REPLIES_AFTER_A_MISS);
    }
    return toLoad.getAndUpdate(left -> Math.max(0, left - 1)) > 0;
  }

  /**
   * Opens each file anew, as Spark does. For one that stays open, Linux comes to read ahead into
   * large runs of memory only. A virtual machine gives free runs back to its host, and is then slow
   * to touch them.
   */
  private static void readAll(List<Part.InFile> parts) throws IOException {
    try (FileChannel nowhere = FileChannel.open(NOWHERE, WRITE)) {
      for (Part.InFile part : parts) {
        try (FileChannel anew = FileChannel.open(part.path())) {
          anew.transferTo(part.offset(), part.length(), nowhere);
        } catch (NoSuchFileException e) {
          // The send has it open still.
        }
      }
    }
  }

  private boolean seemsCached(Part.InFile part) throws IOException {
    ByteBuffer first = ByteBuffer.allocate(1);
    long start = clock.nanoTime();
    part.file().read(first, part.offset());
    return clock.nanoTime() - start < FROM_MEMORY;
  }
}
