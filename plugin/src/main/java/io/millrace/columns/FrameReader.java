package io.millrace.columns;

import com.github.luben.zstd.ZstdException;
import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;
import io.millrace.columns.values.ValueReader;
import java.io.IOException;
import java.io.InputStream;
import net.jpountz.lz4.LZ4Exception;

/**
 * Turns one frame after another back into the stream of rows. It holds only the rows of the latest,
 * since a task may have thousands of readers open. All else belongs to the thread.
 */
public final class FrameReader {
  private static final ThreadLocal<Workspace> WORKSPACE = ThreadLocal.withInitial(Workspace::new);

  private final ByteWriter rows = new ByteWriter();

  /** The latest frame's piece of the stream, from index 0. */
  public byte[] bytes() {
    return rows.bytes();
  }

  /**
   * Reads a frame, and gives the length of its piece; -1 if the input has ended before it.
   *
   * @throws IOException if it is damaged. That is never an {@link java.io.EOFException}, which
   *     deserializers take for a proper end.
   */
  public int read(InputStream in) throws IOException {
    int first = in.read();
    if (first < 0) {
      return -1;
    } else if (first != FirstByte.FRAME) {
      throw damaged("starts with 0x%02x, not 0x%02x".formatted(first, FirstByte.FRAME));
    }
    Workspace workspace = WORKSPACE.get();
    rows.clear();
    try {
      decode(load(in, workspace.frame), workspace);
    } catch (Malformed | IndexOutOfBoundsException | LZ4Exception | ZstdException e) {
      throw new IOException("Stream is corrupted: a column frame is malformed", e);
    }
    return rows.size();
  }

  /** The sections, once the hash has vouched for them. */
  private static ByteReader load(InputStream in, ByteWriter frame) throws IOException {
    frame.clear();
    frame.writeByte(FirstByte.FRAME);
    for (int next = 0x80; next > 0x7f && frame.size() <= Frame.LENGTH_BYTES; ) {
      next = in.read();
      frame.writeByte(next);
    }
    int length = new ByteReader(frame.bytes(), 1, frame.size()).readCount(Frame.MOST_STORED);
    int start = frame.extend(length + Frame.HASH_BYTES);
    int end = start + length;
    byte[] bytes = frame.bytes();
    if (in.readNBytes(bytes, start, frame.size() - start) < frame.size() - start) {
      throw damaged("is cut short");
    } else if (Frame.hash(bytes, 0, end) != Words.getHalf(bytes, end)) {
      throw damaged("does not match its hash");
    }
    return new ByteReader(bytes, start, end);
  }

  private void decode(ByteReader frame, Workspace workspace) {
    ByteReader numbers = workspace.expander.read(frame, workspace.numbers);
    ByteReader text = workspace.expander.read(frame, workspace.text);
    Malformed.unless(frame.remaining() == 0);
    workspace.columns.readRows(numbers, text, rows);
  }

  private static IOException damaged(String how) {
    return new IOException("Stream is corrupted: a column frame " + how);
  }

  private static final class Workspace {
    final ByteWriter frame = new ByteWriter();
    final ByteWriter numbers = new ByteWriter();
    final ByteWriter text = new ByteWriter();
    final Expander expander = new Expander();
    final ValueReader columns = new ValueReader();
  }
}
