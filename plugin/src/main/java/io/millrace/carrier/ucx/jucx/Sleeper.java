package io.millrace.carrier.ucx.jucx;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Lets one thread sleep on several workers at once, with a time limit. JUCX offers neither. */
final class Sleeper {
  private static final int POLLFD_BYTES = 8;

  /**
   * A worker refuses to sleep while a peer's shared-memory queue is full, which for a dead peer is
   * for ever. After this many refusals without progress it is polled between naps.
   */
  private static final int PATIENCE = 2000;

  private static final int LONGEST_NAP_MILLIS = 20;

  private final int wakeFd;
  private final Memory pollFds;
  private final Memory wakeCount = new Memory(Long.BYTES);
  private long refusals;
  private boolean closed;

  Sleeper(int maxWorkers) throws IOException {
    wakeFd = Libc.eventfd(0, Libc.EFD_NONBLOCK_CLOEXEC);
    if (wakeFd < 0) {
      throw new IOException(
          "eventfd failed with errno %d. Check the limit on open files (ulimit -n)."
              .formatted(Native.getLastError()));
    }
    pollFds = new Memory((maxWorkers + 1L) * POLLFD_BYTES);
    watch(0, wakeFd);
  }

  /** Says that the workers have done something. */
  void noteProgress() {
    refusals = 0;
  }

  void sleep(List<Worker> workers, long nanos) {
    int count = 1;
    int millis = (int) Math.min(Integer.MAX_VALUE, TimeUnit.NANOSECONDS.toMillis(nanos) + 1);
    for (Worker worker : workers) {
      if (worker.arm()) {
        watch(count++, worker.eventFd());
      } else if (++refusals < PATIENCE) {
        return;
      } else {
        millis = Math.min(millis, refusals < 2 * PATIENCE ? 1 : LONGEST_NAP_MILLIS);
      }
    }
    if (Libc.poll(pollFds, count, millis) > 0 && pollFds.getShort(6) != 0) {
      Libc.eventfd_read(wakeFd, wakeCount);
    }
  }

  // Synchronized with close, after which the descriptor's number may be another file's.
  synchronized void wake() {
    if (!closed) {
      Libc.eventfd_write(wakeFd, 1);
    }
  }

  synchronized void close() {
    closed = true;
    Libc.close(wakeFd);
  }

  private void watch(long index, int fd) {
    pollFds.setInt(index * POLLFD_BYTES, fd);
    pollFds.setShort(index * POLLFD_BYTES + Integer.BYTES, Libc.POLLIN);
  }
}
