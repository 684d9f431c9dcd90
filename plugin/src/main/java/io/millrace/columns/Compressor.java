package io.millrace.columns;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import io.millrace.columns.bytes.ByteWriter;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/** The general compressor for what columns leave. It writes a frame's sections. */
public final class Compressor implements AutoCloseable {
  static final int STORED = 0;
  static final int LZ4 = 1;
  static final int ZSTD = 2;
  static final int METHODS = 4;

  private static final LZ4Compressor FAST = LZ4Factory.fastestInstance().fastCompressor();
  private static final int SHORTEST = 32;

  private final int method;
  private final int level;
  private final ByteWriter packed = new ByteWriter();
  private @Nullable ZstdCompressCtx zstd;

  private Compressor(int method, int level) {
    this.method = method;
    this.level = level;
  }

  public static Compressor lz4() {
    return new Compressor(LZ4, 0);
  }

  public static Compressor zstd(int level) {
    return new Compressor(ZSTD, level);
  }

  /** Writes a section, compressed if that saves a byte in 16, and says whether it did. */
  boolean write(byte[] bytes, int start, int length, ByteWriter out) {
    int size = length < SHORTEST ? length : compress(bytes, start, length);
    if (size + Frame.LENGTH_BYTES > length - length / 16) {
      store(bytes, start, length, out);
      return false;
    }
    out.writeCount(length * METHODS + method);
    out.writeCount(size);
    out.write(packed.bytes(), 0, size);
    return true;
  }

  static void store(byte[] bytes, int start, int length, ByteWriter out) {
    out.writeCount(length * METHODS + STORED);
    out.write(bytes, start, length);
  }

  private int compress(byte[] bytes, int start, int length) {
    int room = method == LZ4 ? FAST.maxCompressedLength(length) : (int) Zstd.compressBound(length);
    packed.clear();
    packed.extend(room);
    return method == LZ4
        ? FAST.compress(bytes, start, length, packed.bytes(), 0, room)
        : context().compressByteArray(packed.bytes(), 0, room, bytes, start, length);
  }

  private ZstdCompressCtx context() {
    if (zstd == null) {
      zstd = new ZstdCompressCtx().setLevel(level).setMagicless(true).setContentSize(false);
    }
    return zstd;
  }

  /** Frees its native memory, which a later section would take anew. */
  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
      zstd = null;
    }
  }
}
