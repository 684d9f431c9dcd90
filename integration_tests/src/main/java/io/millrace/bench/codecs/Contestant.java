package io.millrace.bench.codecs;

import io.millrace.columns.Compressor;
import java.util.Locale;

/** The codecs that are measured. */
public enum Contestant {
  LZ4,
  ZSTD,
  COLUMNS,
  COLUMNS_ZSTD;

  BlockCodec open() {
    return switch (this) {
      case LZ4 -> new Lz4Codec();
      case ZSTD -> new ZstdCodec();
      case COLUMNS -> new ColumnsCodec(Compressor.lz4());
      case COLUMNS_ZSTD -> new ColumnsCodec(Compressor.zstd(1));
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
