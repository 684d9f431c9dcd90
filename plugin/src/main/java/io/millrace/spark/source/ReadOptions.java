package io.millrace.spark.source;

import io.millrace.spark.codec.ShuffleCodec;
import java.util.zip.Checksum;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.apache.spark.network.shuffle.checksum.ShuffleChecksumHelper;

/** Spark's own settings for reading a shuffle. Like Spark, each reader takes them anew. */
public record ReadOptions(
    long maxBytesInFlight,
    int maxRequestsInFlight,
    int maxBlocksInFlightPerPeer,
    long maxBytesToMemory,
    int maxAttemptsOnNettyOom,
    boolean detectCorrupt,
    boolean detectCorruptEarly,
    boolean checksums,
    String checksumAlgorithm,
    ShuffleCodec codec,
    boolean oldFetchProtocol,
    boolean shuffleService) {

  public static ReadOptions of(SparkConf conf, ShuffleCodec codec) {
    package$ entries = package$.MODULE$;
    return new ReadOptions(
        (Long) conf.get(entries.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20,
        (Integer) conf.get(entries.REDUCER_MAX_REQS_IN_FLIGHT()),
        (Integer) conf.get(entries.REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS()),
        (Long) conf.get(entries.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM()),
        (Integer) conf.get(entries.SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM()),
        (Boolean) conf.get(entries.SHUFFLE_DETECT_CORRUPT()),
        (Boolean) conf.get(entries.SHUFFLE_DETECT_CORRUPT_MEMORY()),
        (Boolean) conf.get(entries.SHUFFLE_CHECKSUM_ENABLED()),
        conf.get(entries.SHUFFLE_CHECKSUM_ALGORITHM()),
        codec,
        (Boolean) conf.get(entries.SHUFFLE_USE_OLD_FETCH_PROTOCOL()),
        (Boolean) conf.get(entries.SHUFFLE_SERVICE_ENABLED()));
  }

  public Checksum newChecksum() {
    return ShuffleChecksumHelper.getChecksumByAlgorithm(checksumAlgorithm);
  }
}
