package io.millrace.spark.codec;

import io.millrace.columns.FirstByte;
import io.millrace.spark.compat.Support;
import io.millrace.spark.compat.Unchecked;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkConf;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.io.LZFCompressionCodec;
import org.apache.spark.io.SnappyCompressionCodec;
import org.apache.spark.io.ZStdCompressionCodec;

/**
 * Spark's four codecs, taught to read column frames too. Every reader of a shuffle goes through the
 * codec, even one that knows nothing of the shuffle manager. What they write is unchanged.
 *
 * <p>They are built for Java 8, where they fail at a frame with the cause.
 */
public final class FrameCodecs {
  private FrameCodecs() {}

  /** Has the settings name one of these in the place of Spark's own, before Spark reads them. */
  public static void nameIn(SparkConf conf) {
    CodecKind.configured(conf).frameCodec().ifPresent(ours -> conf.set(CodecKind.SETTING, ours));
  }

  private static InputStream open(
      InputStream stored, CodecKind kind, SparkConf conf, UnaryOperator<InputStream> sparks) {
    PushbackInputStream bytes = new PushbackInputStream(stored);
    try {
      int first = bytes.read();
      if (first >= 0) {
        bytes.unread(first);
      }
      if (!FirstByte.isOurs(first)) {
        return sparks.apply(bytes);
      }
      Optional<String> obstacle = Support.obstacle();
      if (obstacle.isPresent()) {
        throw new UnsupportedOperationException(
            obstacle.get() + " It cannot read another executor's blocks: give all the same Java.");
      }
      return FrameStream.open(bytes, kind, conf);
    } catch (IOException e) {
      throw Unchecked.raise(e);
    }
  }

  public static final class Lz4 extends LZ4CompressionCodec {
    private final SparkConf conf;

    public Lz4(SparkConf conf) {
      super(conf);
      this.conf = conf;
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, CodecKind.LZ4, conf, super::compressedInputStream);
    }
  }

  public static final class Lzf extends LZFCompressionCodec {
    private final SparkConf conf;

    public Lzf(SparkConf conf) {
      super(conf);
      this.conf = conf;
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, CodecKind.LZF, conf, super::compressedInputStream);
    }
  }

  public static final class Snappy extends SnappyCompressionCodec {
    private final SparkConf conf;

    public Snappy(SparkConf conf) {
      super(conf);
      this.conf = conf;
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, CodecKind.SNAPPY, conf, super::compressedInputStream);
    }
  }

  public static final class Zstd extends ZStdCompressionCodec {
    private final SparkConf conf;

    public Zstd(SparkConf conf) {
      super(conf);
      this.conf = conf;
    }

    @Override
    public InputStream compressedInputStream(InputStream stored) {
      return open(stored, CodecKind.ZSTD, conf, super::compressedInputStream);
    }
  }
}
