package io.millrace.columns;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Stores rows as frames wherever there can be one, and all other bytes as they are. */
record Stored(FrameEncoder encoder, DataOutputStream target) implements RowCutter.Sink {
  static RowCutter cutter(int fields, Compressor compressor, OutputStream target) {
    return new RowCutter(
        fields, new Stored(new FrameEncoder(compressor), new DataOutputStream(target)));
  }

  static byte[] read(byte[] stored) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
    ByteArrayOutputStream rows = new ByteArrayOutputStream();
    FrameReader reader = new FrameReader();
    while (in.available() > 0) {
      if (stored[stored.length - in.available()] == (byte) FirstByte.CODEC_FOLLOWS) {
        in.skipNBytes(1);
        rows.write(in.readNBytes(in.readInt()));
      } else {
        int length = reader.read(in);
        rows.write(reader.bytes(), 0, length);
      }
    }
    return rows.toByteArray();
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
  public void loose(byte[] bytes, int start, int end) throws IOException {
    target.write(FirstByte.CODEC_FOLLOWS);
    target.writeInt(end - start);
    target.write(bytes, start, end - start);
  }
}
