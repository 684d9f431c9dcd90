package io.millrace.spark.codec;

import io.millrace.spark.compat.SparkVersion;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.serializer.SerializerManager;
import org.jspecify.annotations.Nullable;

/**
 * Puts one of the {@link FrameCodecs} in the place of Spark's, in this process alone. The driver's
 * settings stay the user's: checkpoints and event logs store them, and Spark loads the codec that
 * they name on threads that do not see a jar from {@code --jars}.
 */
public final class CodecSwap {
  private CodecSwap() {}

  /** Before the executor's first task, which may read frames without asking the manager. */
  public static void onExecutor(SparkConf conf) {
    SparkEnv env = SparkEnv.get();
    if (env == null) {
      // Spark 3.5 is still making it, and has found our jar on the JVM's own class path.
      FrameCodecs.nameIn(conf);
    } else if (CodecKind.configured(conf).isSparks()) {
      in(env.serializerManager(), conf);
    }
  }

  /** It does nothing if shuffles are not compressed, or are by a codec of the user's. */
  public static void in(SerializerManager manager, SparkConf conf) {
    SparkVersion.shuffleCodec(manager)
        .map(sparks -> replacement(sparks, conf))
        .ifPresent(ours -> SparkVersion.setCodec(manager, ours));
  }

  private static @Nullable CompressionCodec replacement(CompressionCodec sparks, SparkConf conf) {
    return switch (CodecKind.of(sparks)) {
      case LZ4 -> new FrameCodecs.Lz4(conf);
      case LZF -> new FrameCodecs.Lzf(conf);
      case SNAPPY -> new FrameCodecs.Snappy(conf);
      case ZSTD -> new FrameCodecs.Zstd(conf);
      case NONE, FOREIGN -> null;
    };
  }
}
