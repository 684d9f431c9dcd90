package io.millrace.spark.codec;

import io.millrace.spark.compat.SparkVersion;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.io.LZFCompressionCodec;
import org.apache.spark.io.SnappyCompressionCodec;
import org.apache.spark.io.ZStdCompressionCodec;
import org.apache.spark.serializer.SerializerManager;

/**
 * The codec that Spark's own code applies to shuffle blocks in this process. It is taken from the
 * {@link SerializerManager}, since a job may have changed the settings after that has read them.
 *
 * @param instance empty if shuffles are not compressed
 * @param zstdStrategy whether one is set, which only a stream for each block honours
 */
public record ShuffleCodec(
    Optional<CompressionCodec> instance, int lz4FrameBytes, boolean zstdStrategy) {

  private static final Set<Class<?>> SPARKS =
      Set.of(
          LZ4CompressionCodec.class,
          LZFCompressionCodec.class,
          SnappyCompressionCodec.class,
          ZStdCompressionCodec.class);

  /** For a task's thread: the codec may be in a jar that comes with the task. */
  public static ShuffleCodec of(SparkEnv env) {
    SerializerManager manager = env.serializerManager();
    SparkConf conf = env.conf();
    return new ShuffleCodec(
        SparkVersion.shuffleCodec(manager),
        ((Long) conf.get(package$.MODULE$.IO_COMPRESSION_LZ4_BLOCKSIZE())).intValue(),
        conf.contains("spark.io.compression.zstd.strategy"));
  }

  /** Whether it is a user's own, of whose format nothing is known. A subclass counts as one. */
  public boolean isForeign() {
    return instance.filter(codec -> !SPARKS.contains(codec.getClass())).isPresent();
  }

  public boolean isLz4() {
    return is(LZ4CompressionCodec.class);
  }

  /** Whether one stream, flushed after each block, writes all that a stream for each would. */
  public boolean isContinuous() {
    return is(ZStdCompressionCodec.class) && !zstdStrategy;
  }

  /** Whether Spark would read several blocks as one. */
  public boolean readsBatches() {
    return instance
        .map(CompressionCodec$.MODULE$::supportsConcatenationOfSerializedStreams)
        .orElse(true);
  }

  private boolean is(Class<?> type) {
    return instance.filter(codec -> codec.getClass() == type).isPresent();
  }
}
