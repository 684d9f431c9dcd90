package io.millrace.rpc;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Some bytes of a reply. */
public sealed interface Part {
  int length();

  /** Lets go of a part that has been sent, or will not be. */
  default void discard() {}

  record InMemory(ByteBuffer bytes) implements Part {
    @Override
    public int length() {
      return bytes.remaining();
    }
  }

  /**
   * Parts share their file. It stays open until this one is discarded, since a send must not meet a
   * descriptor that was reused.
   *
   * @param path not for sending, since another version may have taken that name
   */
  record InFile(Path path, FileChannel file, long offset, int length, Runnable release)
      implements Part {
    @Override
    public void discard() {
      release.run();
    }
  }
}
