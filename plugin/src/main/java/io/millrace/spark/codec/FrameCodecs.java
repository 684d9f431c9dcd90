package io.millrace.spark.codec;

import io.millrace.columns.Frame;
import io.millrace.columns.FrameStream;
import io.millrace.spark.compat.Unchecked;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkConf;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.io.LZFCompressionCodec;
import org.apache.spark.io.SnappyCompressionCodec;
import org.apache.spark.io.ZStdCompressionCodec;

/**
 * Spark's four codecs, taught to read column frames too. Every reader of a shuffle goes through the
 * codec, even one that knows nothing of the shuffle manager. What they write is unchanged.
 */
public final class FrameCodecs {
  private FrameCodecs() {}

  private static InputStream open(InputStream stored, UnaryOperator<InputStream> sparks) {
    PushbackInputStream bytes = new PushbackInputStream(stored);
    try {
      int first = bytes.read();
      if (first >= 0) {
        bytes.unread(first);
      }
      return Frame.startsWith(first) ? new FrameStream(bytes) : sparks.apply(bytes);
    } catch (IOException e) {
      throw Unchecked.raise(e);
    }
  }

  public static final class Lz4 extends LZ4CompressionCodec {
    public Lz4(SparkConf conf) {
      super(conf);
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, super::compressedInputStream);
    }
  }

  public static final class Lzf extends LZFCompressionCodec {
    public Lzf(SparkConf conf) {
      super(conf);
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, super::compressedInputStream);
    }
  }

  public static final class Snappy extends SnappyCompressionCodec {
    public Snappy(SparkConf conf) {
      super(conf);
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, super::compressedInputStream);
    }
  }

  public static final class Zstd extends ZStdCompressionCodec {
    public Zstd(SparkConf conf) {
      super(conf);
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, super::compressedInputStream);
    }
  }
}
