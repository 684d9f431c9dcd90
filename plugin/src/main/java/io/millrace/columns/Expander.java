package io.millrace.columns;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;
import io.millrace.columns.values.Values;
import io.millrace.columns.values.ValueWriter;
import io.millrace.columns.values.ValueReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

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
    int expanded =
        method == Compressor.LZ4
            ? LZ4.decompress(frame.bytes(), start, size, space.bytes(), 0, length)
            : zstd().decompressByteArray(space.bytes(), 0, length, frame.bytes(), start, size);
    Reference.reachabilityFence(this);
    Malformed.unless(expanded == length);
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
