package io.millrace.bench.codecs;

import io.millrace.columns.Compressor;
import io.millrace.columns.FirstByte;
import io.millrace.columns.FrameEncoder;
import io.millrace.columns.FrameReader;
import io.millrace.columns.Piece;
import io.millrace.columns.RowCutter;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Column frames, cut as the plugin cuts them. So it copies more than its rivals. What makes no
 * frame is stored as it is, where the plugin would use Spark's codec.
 */
final class ColumnsCodec implements BlockCodec, RowCutter.Sink {
  private final Compressor compressor;
  private final FrameEncoder encoder;
  private final FrameReader reader = new FrameReader();
  private final Target target = new Target();
  private int fields;
  private RowCutter writer = new RowCutter(0, this);

  ColumnsCodec(Compressor compressor) {
    this.compressor = compressor;
    this.encoder = new FrameEncoder(compressor);
  }

  @Override
  public int encode(int blockFields, byte[] rows, byte[] stored) throws IOException {
    if (blockFields != fields) {
      fields = blockFields;
      writer = new RowCutter(fields, this);
    }
    target.bytes = ByteBuffer.wrap(stored);
    writer.write(rows, 0, rows.length);
    writer.end();
    return target.bytes.position();
  }

  @Override
  public void rows(Piece piece) throws IOException {
    if (encoder.encode(piece)) {
      encoder.writeTo(target);
    } else {
      loose(piece.bytes(), piece.start(), piece.end());
    }
  }

  @Override
  public void loose(byte[] bytes, int start, int end) {
    target
        .bytes
        .put((byte) FirstByte.CODEC_FOLLOWS)
        .putInt(end - start)
        .put(bytes, start, end - start);
  }

  @Override
  public int decode(byte[] stored, byte[] rows) throws IOException {
    DataInputStream frames = new DataInputStream(new ByteArrayInputStream(stored));
    int filled = 0;
    for (int length; frames.available() > 0; filled += length) {
      if (stored[stored.length - frames.available()] == (byte) FirstByte.CODEC_FOLLOWS) {
        frames.skipNBytes(1);
        length = frames.readNBytes(rows, filled, frames.readInt());
      } else {
        length = reader.read(frames);
        System.arraycopy(reader.bytes(), 0, rows, filled, length);
      }
    }
    return filled;
  }

  @Override
  public void close() {
    compressor.close();
  }

  private static final class Target extends OutputStream {
    ByteBuffer bytes = ByteBuffer.allocate(0);

    @Override
    public void write(int value) {
      bytes.put((byte) value);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      bytes.put(source, offset, length);
    }
  }
}
