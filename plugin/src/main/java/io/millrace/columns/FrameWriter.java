package io.millrace.columns;

import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;
import io.millrace.columns.values.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * Cuts a stream of rows into frames. In the stream, each row follows its length as a big-endian
 * {@code int}. What is not a whole row that fits a frame goes into plain frames, so any bytes come
 * back, and no row needs more memory than a frame does.
 */
public final class FrameWriter {
  private final int words;
  private final FrameEncoder encoder;
  private final ByteWriter pending = new ByteWriter();
  private int[] starts = new int[64];
  private int[] lengths = new int[64];

  /** How many of the next bytes, from the first pending one, are the end of a row. */
  private long loose;

  /** The caller closes the compressor. */
  public FrameWriter(int fields, Compressor compressor, OutputStream target) {
    this.words = (fields + Long.SIZE - 1) / Long.SIZE + fields;
    this.encoder = new FrameEncoder(compressor, target);
  }

  /** Before the first bytes after a {@link #flush}: so many of them end a row that was cut. */
  public void beginInsideRow(long bytesLeft) {
    loose = bytesLeft;
  }

  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (pending.size() == Frame.MOST_PLAIN) {
        writeFrames();
      }
      int count = Math.min(length - done, Frame.MOST_PLAIN - pending.size());
      pending.write(bytes, offset + done, count);
      done += count;
    }
  }

  /** Ends a frame after the bytes so far. What follows starts with a row. */
  public void flush() throws IOException {
    if (pending.size() > 0) {
      int written = writeRows(writeLoose());
      encoder.writePlain(pending.bytes(), written, pending.size());
      pending.clear();
    }
    loose = 0;
  }

  /** Makes room in a full buffer. */
  private void writeFrames() throws IOException {
    int written = loose > 0 ? writeLoose() : writeRows(0);
    if (written == 0) {
      loose = Integer.BYTES + Integer.toUnsignedLong(lengthAt(0));
      written = writeLoose();
    }
    int left = pending.size() - written;
    System.arraycopy(pending.bytes(), written, pending.bytes(), 0, left);
    pending.truncate(left);
  }

  private int writeLoose() throws IOException {
    int count = (int) Math.min(loose, pending.size());
    encoder.writePlain(pending.bytes(), 0, count);
    loose -= count;
    return count;
  }

  /** Writes the whole rows from an offset on, and gives where they end. */
  private int writeRows(int start) throws IOException {
    int size = pending.size();
    int end = start;
    int count = 0;
    int shortest = Integer.MAX_VALUE;
    int allLengths = 0;
    while (size - end >= Integer.BYTES) {
      int length = lengthAt(end);
      if (length < 0 || length > size - end - Integer.BYTES) {
        break;
      }
      shortest = Math.min(shortest, length);
      allLengths |= length;
      // While all rows are alike, the processor need not wait for a length to find the next.
      boolean alike = count == 0;
      do {
        add(count++, end + Integer.BYTES, length);
        end += Integer.BYTES + length;
      } while (alike && length <= size - end - Integer.BYTES && lengthAt(end) == length);
    }
    byte[] bytes = pending.bytes();
    if (count == 0 || shortest / Words.BYTES < words || allLengths % Words.BYTES != 0) {
      encoder.writePlain(bytes, start, end);
    } else {
      encoder.writeRows(new Values(bytes, starts, lengths, count), words, bytes, start, end);
    }
    return end;
  }

  private void add(int row, int start, int length) {
    if (row == starts.length) {
      starts = Arrays.copyOf(starts, 2 * row);
      lengths = Arrays.copyOf(lengths, 2 * row);
    }
    starts[row] = start;
    lengths[row] = length;
  }

  private int lengthAt(int offset) {
    return Integer.reverseBytes(Words.getHalf(pending.bytes(), offset));
  }
}
