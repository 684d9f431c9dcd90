package io.millrace.bench.codecs;

import java.util.Locale;

/** The codecs that are measured. */
public enum Contestant {
  LZ4,
  ZSTD;

  BlockCodec open() {
    return switch (this) {
      case LZ4 -> new Lz4Codec();
      case ZSTD -> new ZstdCodec();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
