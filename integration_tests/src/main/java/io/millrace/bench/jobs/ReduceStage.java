package io.millrace.bench.jobs;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** A shuffle of random records under Kryo, which is written once and then read in every round. */
final class ReduceStage {
  /** A record's value is 24 bytes short of its size, to leave room for its key and framing. */
  private record Shape(int blockKib, int recordKib, int maps, int partitions) {}

  private static final Map<Workload, Shape> SHAPES =
      Map.of(
          Workload.REDUCE_1K, new Shape(1, 1, 1000, 100),
          Workload.REDUCE_16K, new Shape(16, 1, 500, 64),
          Workload.REDUCE_256K, new Shape(256, 1, 64, 64),
          Workload.REDUCE_4M, new Shape(4096, 1, 16, 16),
          Workload.REDUCE_LARGE_RECORDS, new Shape(4096, 16, 16, 8));

  private final JavaPairRDD<Integer, byte[]> shuffled;

  /** {@code scale} multiplies the maps, since the blocks keep their size. */
  ReduceStage(SparkSession spark, Workload workload, double scale) {
    Shape shape = requireNonNull(SHAPES.get(workload));
    int maps = (int) Math.max(1, Math.round(shape.maps() * scale));
    int records = shape.blockKib() / shape.recordKib() * shape.partitions();
    int bytes = shape.recordKib() * 1024 - 24;
    JavaPairRDD<Integer, byte[]> written =
        spark
            .sparkContext()
            .range(0, maps, 1, maps)
            .toJavaRDD()
            .flatMapToPair(map -> records((Long) map, records, bytes));
    shuffled = written.partitionBy(new HashPartitioner(shape.partitions()));
    ((ShuffledRDD<?, ?, ?>) shuffled.rdd())
        .setSerializer(new KryoSerializer(spark.sparkContext().conf()));
  }

  static boolean isOne(Workload workload) {
    return SHAPES.containsKey(workload);
  }

  /** The first run also writes the shuffle. */
  String run() {
    return shuffled.map(ReduceStage::hash).fold(0L, Long::sum).toString();
  }

  private static Iterator<Tuple2<Integer, byte[]>> records(long seed, int count, int bytes) {
    SplittableRandom random = new SplittableRandom(seed);
    return IntStream.range(0, count)
        .mapToObj(
            key -> {
              byte[] value = new byte[bytes];
              random.nextBytes(value);
              return new Tuple2<>(key, value);
            })
        .iterator();
  }

  private static long hash(Tuple2<Integer, byte[]> record) {
    CRC32C checksum = new CRC32C();
    checksum.update(record._2());
    return checksum.getValue() * (record._1() + 1);
  }
}
