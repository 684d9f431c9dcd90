package io.millrace.carrier.ucx.jucx;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.log.Loggers;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;

/**
 * What Linux says of one descriptor. It stays open: for each new reader, the kernel starts with one
 * page, and writes a long text anew each time that it doubles its buffer.
 */
final class FdInfo {
  private final RandomAccessFile file;
  private final InputStream text;

  FdInfo(int fd) throws IOException {
    file = new RandomAccessFile("/proc/self/fdinfo/" + fd, "r");
    text = new FileInputStream(file.getFD());
  }

  String read() throws IOException {
    file.seek(0);
    return new String(text.readAllBytes(), US_ASCII);
  }

  void close() {
    try {
      file.close();
    } catch (IOException e) {
      Loggers.of(FdInfo.class).debug("Could not close a listing.", e);
    }
  }
}
