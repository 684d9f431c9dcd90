package io.millrace.spark.write;

import io.millrace.spark.codec.Encryption;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.network.util.JavaUtils;
import org.jspecify.annotations.Nullable;

/** Compresses or encrypts through the streams of Spark or of a library. */
final class WrappedStream extends BlockStream {
  interface Opener {
    OutputStream open() throws IOException;
  }

  private final Opener opener;
  private final boolean reusable;
  private @Nullable OutputStream stream;

  private WrappedStream(Opener opener, boolean reusable) {
    this.opener = opener;
    this.reusable = reusable;
  }

  static WrappedStream forEachBlock(Opener opener) {
    return new WrappedStream(opener, false);
  }

  static WrappedStream encrypting(Encryption encryption, BlockStream stored) {
    return forEachBlock(() -> encryption.encrypt(stored));
  }

  /** For a stream whose output can be read from any point at which it was flushed. */
  static WrappedStream forAllBlocks(Opener opener) {
    return new WrappedStream(opener, true);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (length == 0) {
      return; // Opening would write a header.
    }
    if (stream == null) {
      stream = opener.open();
    }
    stream.write(bytes, offset, length);
  }

  @Override
  void endBlock() throws IOException {
    if (stream == null) {
      return;
    }
    if (reusable) {
      stream.flush();
    } else {
      stream.close();
      stream = null;
    }
  }

  @Override
  void release() {
    JavaUtils.closeQuietly(stream);
    stream = null;
  }
}
