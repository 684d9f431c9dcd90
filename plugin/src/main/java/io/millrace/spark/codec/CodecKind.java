package io.millrace.spark.codec;

import java.util.Map;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.io.LZFCompressionCodec;
import org.apache.spark.io.SnappyCompressionCodec;
import org.apache.spark.io.ZStdCompressionCodec;

/** The format that a codec writes. */
public enum CodecKind {
  NONE,
  LZ4,
  LZF,
  SNAPPY,
  ZSTD,
  /** A user's own, of which nothing is known. A subclass of one of Spark's counts as one. */
  FOREIGN;

  private static final Map<Class<?>, CodecKind> SPARKS =
      Map.of(
          LZ4CompressionCodec.class, LZ4,
          LZFCompressionCodec.class, LZF,
          SnappyCompressionCodec.class, SNAPPY,
          ZStdCompressionCodec.class, ZSTD);

  static CodecKind of(CompressionCodec codec) {
    return SPARKS.getOrDefault(codec.getClass(), FOREIGN);
  }
}
