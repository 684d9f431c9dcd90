package io.millrace.spark.write;

import io.millrace.config.Settings;
import io.millrace.spark.codec.ShuffleCodec;
import io.millrace.spark.compat.SpillLimits;
import java.util.Optional;
import java.util.zip.Checksum;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.apache.spark.network.shuffle.checksum.ShuffleChecksumHelper;

/**
 * The settings for writing a shuffle, most of them Spark's own.
 *
 * @param checksumAlgorithm empty if shuffles have no checksums
 * @param sync whether a map's output is forced to the disk before it is committed
 * @param joinsSpills whether Spark would join spills without compressing them anew
 */
public record WriteOptions(
    boolean enabled,
    boolean columns,
    String storagePlugin,
    ShuffleCodec codec,
    Optional<String> checksumAlgorithm,
    boolean sync,
    boolean joinsSpills,
    SpillLimits spillLimits) {

  public static WriteOptions of(SparkConf conf, Settings settings, ShuffleCodec codec) {
    package$ entries = package$.MODULE$;
    boolean checksums = (Boolean) conf.get(entries.SHUFFLE_CHECKSUM_ENABLED());
    return new WriteOptions(
        settings.get(Settings.WRITER_ENABLED),
        settings.get(Settings.COLUMNS_ENABLED),
        conf.get(entries.SHUFFLE_IO_PLUGIN_CLASS()),
        codec,
        checksums ? Optional.of(conf.get(entries.SHUFFLE_CHECKSUM_ALGORITHM())) : Optional.empty(),
        (Boolean) conf.get(entries.SHUFFLE_SYNC()),
        (Boolean) conf.get(entries.SHUFFLE_UNSAFE_FAST_MERGE_ENABLE()),
        SpillLimits.of(conf));
  }

  Optional<Checksum> newChecksum() {
    return checksumAlgorithm.map(ShuffleChecksumHelper::getChecksumByAlgorithm);
  }
}
