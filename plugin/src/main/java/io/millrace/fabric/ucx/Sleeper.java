package io.millrace.fabric.ucx;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Lets one thread sleep on several workers at once, with a time limit. JUCX offers neither. */
final class Sleeper {
  private static final int POLLFD_BYTES = 8;

  private final int wakeFd;
  private final Memory pollFds;
  private final Memory wakeCount = new Memory(Long.BYTES);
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

  void sleep(List<Worker> workers, long nanos) {
    int count = 1;
    for (Worker worker : workers) {
      if (!worker.arm()) {
        return;
      }
      watch(count++, worker.eventFd());
    }
    int millis = (int) Math.min(Integer.MAX_VALUE, TimeUnit.NANOSECONDS.toMillis(nanos) + 1);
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
