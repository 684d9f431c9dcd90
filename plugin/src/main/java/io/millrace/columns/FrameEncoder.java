package io.millrace.columns;

import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.values.ValueWriter;
import io.millrace.columns.values.Values;
import java.io.IOException;
import java.io.OutputStream;

/** Makes one frame at a time, of columns or plain, whichever is smaller. */
final class FrameEncoder {
  /** Room before the sections, for the first byte and their length. */
  private static final int HEAD_BYTES = 1 + Frame.LENGTH_BYTES;

  private final Compressor compressor;
  private final OutputStream target;
  private final ValueWriter columns = new ValueWriter();
  private final ByteWriter frame = new ByteWriter();
  private final ByteWriter rival = new ByteWriter();
  private final ByteWriter head = new ByteWriter();
  private final Trial compressingNumbers = new Trial(2);
  private final Trial compressingRows = new Trial(64);

  FrameEncoder(Compressor compressor, OutputStream target) {
    this.compressor = compressor;
    this.target = target;
  }

  /** Any piece of the stream of rows. */
  void writePlain(byte[] bytes, int start, int end) throws IOException {
    if (start < end) {
      seal(plain(bytes, start, end));
    }
  }

  /** Whole rows, which are also the piece of their array from {@code start} to {@code end}. */
  void writeRows(Values rows, int words, byte[] bytes, int start, int end) throws IOException {
    columns.writeRows(rows, words);
    ByteWriter numbers = columns.numbers;
    ByteWriter text = columns.text;
    if (numbers.size() + text.size() >= end - start) {
      writePlain(bytes, start, end);
      return;
    }
    begin(frame);
    if (compressingNumbers.isDue()) {
      compressingNumbers.ended(compressor.write(numbers.bytes(), 0, numbers.size(), frame));
    } else {
      Compressor.store(numbers.bytes(), 0, numbers.size(), frame);
    }
    compressor.write(text.bytes(), 0, text.size(), frame);
    ByteWriter smaller = frame;
    if (compressingRows.isDue()) {
      smaller = plain(bytes, start, end).size() < frame.size() ? rival : frame;
      compressingRows.ended(smaller == rival);
    }
    seal(smaller);
  }

  private ByteWriter plain(byte[] bytes, int start, int end) {
    begin(rival);
    Compressor.store(bytes, 0, 0, rival);
    compressor.write(bytes, start, end - start, rival);
    return rival;
  }

  private static void begin(ByteWriter out) {
    out.clear();
    out.extend(HEAD_BYTES);
  }

  private void seal(ByteWriter out) throws IOException {
    head.clear();
    head.writeByte(Frame.FIRST_BYTE);
    head.writeCount(out.size() - HEAD_BYTES);
    int start = HEAD_BYTES - head.size();
    System.arraycopy(head.bytes(), 0, out.bytes(), start, head.size());
    out.writeLow(Frame.hash(out.bytes(), start, out.size()), Frame.HASH_BYTES);
    target.write(out.bytes(), start, out.size() - start);
  }
}
