package io.millrace.carrier;

import io.millrace.log.Loggers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Some bytes of a reply. */
public sealed interface Part {
  int length();

  /** Lets go of a part that will not be sent. */
  default void discard() {}

  record InMemory(ByteBuffer bytes) implements Part {
    @Override
    public int length() {
      return bytes.remaining();
    }
  }

  /** It owns the open file. */
  record InFile(FileChannel file, long offset, int length) implements Part {
    @Override
    public void discard() {
      try {
        file.close();
      } catch (IOException e) {
        Loggers.of(Part.class).debug("Could not close a shuffle file.", e);
      }
    }
  }
}
