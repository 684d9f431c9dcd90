package io.millrace.columns;

import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;
import java.io.IOException;
import java.util.Arrays;

/**
 * Cuts a stream of rows into pieces that fit a frame. In the stream, each row follows its length as
 * a big-endian {@code int}. What is not a whole row that fits is passed on as loose bytes, so any
 * stream is taken, and no row needs more memory than a frame does.
 */
public final class RowCutter {
  /** A pause keeps fewer bytes than this, which would make a poor frame. */
  public static final int SHORT_PIECE = 32 * 1024;

  /** Gets all of the stream, in order. The bytes are lent for the call. */
  public interface Sink {
    void rows(Piece piece) throws IOException;

    void loose(byte[] bytes, int start, int end) throws IOException;
  }

  /** What a stream that has paused has not passed on yet. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Rest(byte[] bytes, long loose) {}

  private final int words;
  private final Sink sink;
  private final ByteWriter pending = new ByteWriter();
  private int[] starts = new int[64];
  private int[] lengths = new int[64];

  /** How many of the next bytes, from the first pending one, are the end of a row. */
  private long loose;

  public RowCutter(int fields, Sink sink) {
    this.words = (fields + Long.SIZE - 1) / Long.SIZE + fields;
    this.sink = sink;
  }

  /** Before the first bytes of a stream: so many of them end a row that was cut. */
  public void beginInsideRow(long bytesLeft) {
    loose = bytesLeft;
  }

  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (pending.size() == Frame.MOST_PLAIN) {
        makeRoom();
      }
      int count = Math.min(length - done, Frame.MOST_PLAIN - pending.size());
      pending.write(bytes, offset + done, count);
      done += count;
    }
  }

  /** Passes on all that is left of the stream. Another may follow. */
  public void end() throws IOException {
    passLoose(passRows(passRowEnd(), true), pending.size());
    clear();
  }

  /** Lets other streams pass, until {@link #resume}. It keeps at most a short piece, or a row. */
  public Rest pause() throws IOException {
    if (pending.size() >= SHORT_PIECE) {
      drop(passRows(passRowEnd(), false));
    }
    Rest rest = new Rest(Arrays.copyOf(pending.bytes(), pending.size()), loose);
    clear();
    return rest;
  }

  public void resume(Rest rest) {
    pending.write(rest.bytes(), 0, rest.bytes().length);
    loose = rest.loose();
  }

  public boolean isEmpty() {
    return pending.size() == 0;
  }

  /** Forgets the current stream. */
  public void clear() {
    pending.clear();
    loose = 0;
  }

  private void makeRoom() throws IOException {
    int passed = loose > 0 ? passRowEnd() : passRows(0, false);
    if (passed == 0) {
      loose = Integer.BYTES + Integer.toUnsignedLong(lengthAt(0));
      passed = passRowEnd();
    }
    drop(passed);
  }

  private void drop(int passed) {
    int left = pending.size() - passed;
    System.arraycopy(pending.bytes(), passed, pending.bytes(), 0, left);
    pending.truncate(left);
  }

  private int passRowEnd() throws IOException {
    int count = (int) Math.min(loose, pending.size());
    passLoose(0, count);
    loose -= count;
    return count;
  }

  private void passLoose(int start, int end) throws IOException {
    if (start < end) {
      sink.loose(pending.bytes(), start, end);
    }
  }

  /** Passes on the whole rows from an offset on, and gives where they end. */
  private int passRows(int start, boolean last) throws IOException {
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
    if (count == 0 || shortest / Words.BYTES < words || allLengths % Words.BYTES != 0) {
      passLoose(start, end);
    } else {
      sink.rows(new Piece(pending.bytes(), starts, lengths, count, words, last));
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
