package io.millrace.columns;

import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.values.ValueWriter;
import io.millrace.columns.values.Values;
import java.io.IOException;
import java.io.OutputStream;

/** Makes one frame at a time, which the caller may weigh before it is written. */
public final class FrameEncoder {
  /** Room before the sections, for the first byte and their length. */
  private static final int HEAD_BYTES = 1 + Frame.LENGTH_BYTES;

  private final Compressor compressor;
  private final ValueWriter columns = new ValueWriter();
  private final ByteWriter frame = new ByteWriter();
  private final ByteWriter head = new ByteWriter();
  private final Trial compressingNumbers = new Trial(0);
  private int start;
  private int textSize;

  /** The caller closes the compressor. */
  public FrameEncoder(Compressor compressor) {
    this.compressor = compressor;
  }

  /** Makes the frame of these rows; false if their columns are no smaller than they are. */
  public boolean encode(Piece piece) {
    columns.writeRows(
        new Values(piece.bytes(), piece.starts(), piece.lengths(), piece.rows()), piece.words());
    ByteWriter numbers = columns.numbers;
    ByteWriter text = columns.text;
    if (numbers.size() + text.size() >= piece.length()) {
      return false;
    }
    frame.clear();
    frame.extend(HEAD_BYTES);
    if (compressingNumbers.isDue()) {
      compressingNumbers.ended(compressor.write(numbers.bytes(), 0, numbers.size(), frame));
    } else {
      Compressor.store(numbers.bytes(), 0, numbers.size(), frame);
    }
    int textStart = frame.size();
    compressor.write(text.bytes(), 0, text.size(), frame);
    textSize = frame.size() - textStart;
    seal();
    return true;
  }

  /** The bytes of the latest frame. */
  public int size() {
    return frame.size() - start;
  }

  /** How many of those are text. */
  public int textSize() {
    return textSize;
  }

  public void writeTo(OutputStream target) throws IOException {
    target.write(frame.bytes(), start, size());
  }

  private void seal() {
    head.clear();
    head.writeByte(FirstByte.FRAME);
    head.writeCount(frame.size() - HEAD_BYTES);
    start = HEAD_BYTES - head.size();
    System.arraycopy(head.bytes(), 0, frame.bytes(), start, head.size());
    frame.writeLow(Frame.hash(frame.bytes(), start, frame.size()), Frame.HASH_BYTES);
  }
}
