package io.millrace.spark.write;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.io.LZFCompressionCodec;
import org.apache.spark.io.SnappyCompressionCodec;
import org.apache.spark.io.ZStdCompressionCodec;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;

/** The cases that are left to Spark's own writer. None is a fallback: the files are the same. */
public enum SparkWriterRule {
  /** The user asked for it. */
  TURNED_OFF,
  /** A storage plugin decides where the output goes. We write to the local disks only. */
  STORAGE_PLUGIN,
  /** We join spills without decompressing them, which only Spark's codecs are known to allow. */
  FOREIGN_CODEC;

  private static final Set<Class<?>> SPARKS_CODECS =
      Set.of(
          LZ4CompressionCodec.class,
          LZFCompressionCodec.class,
          SnappyCompressionCodec.class,
          ZStdCompressionCodec.class);

  /** The first rule that holds. */
  public static Optional<SparkWriterRule> find(WriteOptions options) {
    return Stream.of(values()).filter(rule -> rule.holds(options)).findFirst();
  }

  private boolean holds(WriteOptions options) {
    return switch (this) {
      case TURNED_OFF -> !options.enabled();
      case STORAGE_PLUGIN ->
          !options.storagePlugin().equals(LocalDiskShuffleDataIO.class.getName());
      case FOREIGN_CODEC ->
          options.codec().filter(codec -> !SPARKS_CODECS.contains(codec.getClass())).isPresent();
    };
  }
}
