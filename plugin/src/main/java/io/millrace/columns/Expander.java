package io.millrace.columns;

import com.github.luben.zstd.ZstdDecompressCtx;
import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Malformed;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import org.jspecify.annotations.Nullable;

/** Reads the sections that a {@link Compressor} wrote. */
final class Expander {
  private static final LZ4SafeDecompressor LZ4 = LZ4Factory.fastestInstance().safeDecompressor();

  private @Nullable ZstdDecompressCtx zstd;

  /** The frame's next section. It lies in {@code space} if it was compressed. */
  ByteReader read(ByteReader frame, ByteWriter space) {
    int head = frame.readCount((Frame.MOST_PLAIN + 1) * Compressor.METHODS - 1);
    int length = head / Compressor.METHODS;
    int method = head % Compressor.METHODS;
    if (method == Compressor.STORED) {
      int start = frame.take(length);
      return new ByteReader(frame.bytes(), start, start + length);
    }
    int size = frame.readCount(length);
    int start = frame.take(size);
    space.clear();
    space.extend(length);
    try {
      int expanded =
          method == Compressor.LZ4
              ? LZ4.decompress(frame.bytes(), start, size, space.bytes(), 0, length)
              : zstd().decompressByteArray(space.bytes(), 0, length, frame.bytes(), start, size);
      Malformed.unless(expanded == length);
    } finally {
      Reference.reachabilityFence(this);
    }
    return new ByteReader(space.bytes(), 0, length);
  }

  private ZstdDecompressCtx zstd() {
    if (zstd == null) {
      zstd = new ZstdDecompressCtx().setMagicless(true);
      Native.CLEANER.register(this, zstd::close);
    }
    return zstd;
  }

  /** Its thread starts only where zstd is used. */
  private static final class Native {
    static final Cleaner CLEANER = Cleaner.create();
  }
}
