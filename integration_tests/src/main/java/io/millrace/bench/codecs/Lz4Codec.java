package io.millrace.bench.codecs;

import static io.millrace.spark.codec.Lz4Frame.HEADER_BYTES;
import static io.millrace.spark.codec.Lz4Frame.MAGIC;
import static io.millrace.spark.codec.Lz4Frame.STORED_LZ4;
import static io.millrace.spark.codec.Lz4Frame.STORED_PLAIN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/** Spark's default format at its cheapest: from array to array, with no stream and no copy. */
final class Lz4Codec implements BlockCodec {
  private static final LZ4Compressor PACKER = LZ4Factory.fastestInstance().fastCompressor();
  private static final LZ4SafeDecompressor UNPACKER =
      LZ4Factory.fastestInstance().safeDecompressor();
  private static final XXHash32 HASH = XXHashFactory.fastestInstance().hash32();
  private static final int LEVEL = 5;
  private static final int FRAME_BYTES = 1024 << LEVEL;

  @Override
  public int encode(int fields, byte[] rows, byte[] stored) {
    ByteBuffer out = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    for (int from = 0; from < rows.length; from += FRAME_BYTES) {
      int length = Math.min(FRAME_BYTES, rows.length - from);
      int body = out.position() + HEADER_BYTES;
      int packed = PACKER.compress(rows, from, length, stored, body);
      if (packed < length) {
        putHeader(out, STORED_LZ4, packed, length, hash(rows, from, length));
        out.position(body + packed);
      } else {
        putHeader(out, STORED_PLAIN, length, length, hash(rows, from, length));
        out.put(rows, from, length);
      }
    }
    putHeader(out, STORED_PLAIN, 0, 0, 0);
    return out.position();
  }

  @Override
  public int decode(byte[] stored, byte[] rows) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    int filled = 0;
    while (in.remaining() > HEADER_BYTES) {
      long magic = Long.reverseBytes(in.getLong());
      int method = in.get() & 0xf0;
      int packed = in.getInt();
      int length = in.getInt();
      int hash = in.getInt();
      if (method == STORED_LZ4) {
        UNPACKER.decompress(stored, in.position(), packed, rows, filled, length);
        in.position(in.position() + packed);
      } else {
        in.get(rows, filled, length);
      }
      if (magic != MAGIC || hash != hash(rows, filled, length)) {
        throw new IOException("An LZ4 frame is damaged.");
      }
      filled += length;
    }
    return filled;
  }

  private static void putHeader(ByteBuffer out, int method, int packed, int length, int hash) {
    out.putLong(Long.reverseBytes(MAGIC)).put((byte) (method | LEVEL));
    out.putInt(packed).putInt(length).putInt(hash);
  }

  private static int hash(byte[] rows, int from, int length) {
    return HASH.hash(rows, from, length, 0x9747b28c) & 0x0fffffff;
  }
}
