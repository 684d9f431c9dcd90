package io.millrace.bench.packers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.numbers.Bits;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.column.values.bitpacking.BytePackerForLong;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One operation takes a column of each width from 1 to 32 from longs above a base to bytes, and
 * back.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
public class PackerBenchmark {
  private static final int GROUP = 32;
  private static final int MOST = 2048;
  private static final long BASE = 1L << 40;

  @Param({"50", "2048"})
  public int count;

  private final long[][] columns = new long[Integer.SIZE + 1][];
  private final long[] unpacked = new long[MOST];
  private final long[] longs = new long[MOST];
  private final byte[] bytes = new byte[MOST * Integer.BYTES];
  private final ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  private final ByteWriter writer = new ByteWriter();

  public PackerBenchmark() {
    SplittableRandom random = new SplittableRandom(1);
    Arrays.setAll(columns, width -> random.longs(MOST, BASE, BASE + (1L << width)).toArray());
  }

  @Benchmark
  public void fastPfor() {
    for (int width = 1; width <= Integer.SIZE; width++) {
      writer.clear();
      Bits.pack(columns[width], count, BASE, width, writer);
      Bits.unpack(unpacked, count, BASE, width, new ByteReader(writer.bytes(), 0, writer.size()));
    }
  }

  @Benchmark
  public void parquet() {
    for (int width = 1; width <= Integer.SIZE; width++) {
      BytePackerForLong packer = Packer.LITTLE_ENDIAN.newBytePackerForLong(width);
      long[] column = columns[width];
      for (int i = 0; i < count; i++) {
        longs[i] = column[i] - BASE;
      }
      for (int i = 0; i < count; i += GROUP) {
        packer.pack32Values(longs, i, bytes, i * width / Byte.SIZE);
      }
      for (int i = 0; i < count; i += GROUP) {
        packer.unpack32Values(buffer, i * width / Byte.SIZE, unpacked, i);
      }
      for (int i = 0; i < count; i++) {
        unpacked[i] += BASE;
      }
    }
  }

  @TearDown
  public void verify() {
    if (!Arrays.equals(unpacked, 0, count, columns[Integer.SIZE], 0, count)) {
      throw new IllegalStateException("The last column did not come back.");
    }
  }
}
