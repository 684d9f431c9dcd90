package io.millrace.bench.jobs;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/** Sorts records of a random 10-byte key and a random 90-byte value, and validates the result. */
final class Sort {
  private Sort() {}

  static String run(SparkSession spark, long rows) {
    List<Run> runs =
        spark
            .range(0, rows, 1, 16)
            .select(randomBytes(10).as("key"), randomBytes(90).as("value"))
            .orderBy("key")
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(Sort::validate)
            .collect();
    Run all = new Run();
    runs.forEach(all::append);
    if (all.count != rows) {
      throw new IllegalStateException("The sort gave %d of %d records.".formatted(all.count, rows));
    }
    return Long.toString(all.checksum);
  }

  private static Column randomBytes(int length) {
    UDF1<Long, byte[]> fill =
        id -> {
          byte[] bytes = new byte[length];
          new SplittableRandom(id * 100 + length).nextBytes(bytes);
          return bytes;
        };
    return udf(fill, DataTypes.BinaryType).apply(col("id"));
  }

  private static Iterator<Run> validate(Iterator<InternalRow> rows) {
    Run run = new Run();
    CRC32C crc = new CRC32C();
    while (rows.hasNext()) {
      InternalRow row = rows.next();
      byte[] key = row.getBinary(0);
      crc.reset();
      crc.update(key);
      crc.update(row.getBinary(1));
      run.extend(key, key, 1, crc.getValue());
    }
    return (run.count == 0 ? List.<Run>of() : List.of(run)).iterator();
  }

  /** Records that are known to be in order. */
  private static final class Run implements Serializable {
    byte[] first = {};
    byte[] last = {};
    long count;
    long checksum;

    void append(Run next) {
      extend(next.first, next.last, next.count, next.checksum);
    }

    void extend(byte[] from, byte[] to, long records, long sum) {
      if (Arrays.compareUnsigned(last, from) > 0) {
        throw new IllegalStateException("The sort's records are out of order.");
      }
      first = count == 0 ? from : first;
      last = to;
      count += records;
      checksum += sum;
    }
  }
}
