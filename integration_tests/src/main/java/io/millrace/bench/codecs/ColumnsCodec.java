package io.millrace.bench.codecs;

import io.millrace.columns.Compressor;
import io.millrace.columns.FrameReader;
import io.millrace.columns.FrameWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Column frames, through the streams that the plugin uses. So it copies more than its rivals. */
final class ColumnsCodec implements BlockCodec {
  private final Compressor compressor;
  private final FrameReader reader = new FrameReader();
  private final Target target = new Target();
  private int fields;
  private FrameWriter writer;

  ColumnsCodec(Compressor compressor) {
    this.compressor = compressor;
    this.writer = new FrameWriter(fields, compressor, target);
  }

  @Override
  public int encode(int blockFields, byte[] rows, byte[] stored) throws IOException {
    if (blockFields != fields) {
      fields = blockFields;
      writer = new FrameWriter(fields, compressor, target);
    }
    target.bytes = ByteBuffer.wrap(stored);
    writer.write(rows, 0, rows.length);
    writer.flush();
    return target.bytes.position();
  }

  @Override
  public int decode(byte[] stored, byte[] rows) throws IOException {
    InputStream frames = new ByteArrayInputStream(stored);
    int filled = 0;
    for (int length; (length = reader.read(frames)) >= 0; filled += length) {
      System.arraycopy(reader.bytes(), 0, rows, filled, length);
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
