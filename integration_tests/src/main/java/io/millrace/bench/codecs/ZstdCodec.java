package io.millrace.bench.codecs;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;

/** zstd as Spark sets it, at level 1 and without a checksum, in one call for a block. */
final class ZstdCodec implements BlockCodec {
  private final ZstdCompressCtx packer = new ZstdCompressCtx().setLevel(1);
  private final ZstdDecompressCtx unpacker = new ZstdDecompressCtx();

  @Override
  public int encode(int fields, byte[] rows, byte[] stored) {
    return packer.compress(stored, rows);
  }

  @Override
  public int decode(byte[] stored, byte[] rows) {
    return unpacker.decompress(rows, stored);
  }

  @Override
  public void close() {
    packer.close();
    unpacker.close();
  }
}
