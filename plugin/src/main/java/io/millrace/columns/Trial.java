package io.millrace.columns;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;
import io.millrace.columns.values.Values;
import io.millrace.columns.values.ValueWriter;
import io.millrace.columns.values.ValueReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
/** Something that costs time and may save bytes. While it does not, it is tried ever less often. */
final class Trial {
  private static final int LONGEST_PAUSE = 64;

  private final int firstPause;
  private int pause;
  private int left;

  Trial(int firstPause) {
    this.firstPause = firstPause;
  }

  /** Asked once for each frame. */
  boolean isDue() {
    return left-- <= 0;
  }

  void ended(boolean paid) {
    pause = paid ? 0 : Math.min(Math.max(firstPause, 2 * pause), LONGEST_PAUSE);
    left = pause;
  }
}
