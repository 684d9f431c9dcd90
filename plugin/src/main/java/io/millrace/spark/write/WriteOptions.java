package io.millrace.spark.write;

import io.millrace.config.Settings;
import java.util.Optional;
import java.util.zip.Checksum;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.network.shuffle.checksum.ShuffleChecksumHelper;

/**
 * The settings for writing a shuffle, most of them Spark's own.
 *
 * @param codec empty if shuffles are not compressed
 * @param checksumAlgorithm empty if shuffles have no checksums
 * @param unaskedBytes the memory that a task's writer may hold before it asks for any
 */
public record WriteOptions(
    boolean enabled,
    String storagePlugin,
    Optional<CompressionCodec> codec,
    int lz4FrameBytes,
    Optional<String> checksumAlgorithm,
    long unaskedBytes,
    int recordsPerSpill) {

  public static WriteOptions of(SparkConf conf, Settings settings) {
    package$ entries = package$.MODULE$;
    boolean compressed = (Boolean) conf.get(entries.SHUFFLE_COMPRESS());
    boolean checksums = (Boolean) conf.get(entries.SHUFFLE_CHECKSUM_ENABLED());
    return new WriteOptions(
        settings.get(Settings.WRITER_ENABLED),
        conf.get(entries.SHUFFLE_IO_PLUGIN_CLASS()),
        compressed ? Optional.of(CompressionCodec$.MODULE$.createCodec(conf)) : Optional.empty(),
        ((Long) conf.get(entries.IO_COMPRESSION_LZ4_BLOCKSIZE())).intValue(),
        checksums ? Optional.of(conf.get(entries.SHUFFLE_CHECKSUM_ALGORITHM())) : Optional.empty(),
        (Long) conf.get(entries.SHUFFLE_SPILL_INITIAL_MEM_THRESHOLD()),
        (Integer) conf.get(entries.SHUFFLE_SPILL_NUM_ELEMENTS_FORCE_SPILL_THRESHOLD()));
  }

  Optional<Checksum> newChecksum() {
    return checksumAlgorithm.map(ShuffleChecksumHelper::getChecksumByAlgorithm);
  }
}
