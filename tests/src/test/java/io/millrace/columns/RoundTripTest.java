package io.millrace.columns;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a writer is given comes back, byte for byte. */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class RoundTripTest {
  private static final long FIRST = Long.getLong("millrace.columns.first", 0);
  private static final int SEEDS = Integer.getInteger("millrace.columns.seeds", 600);

  private interface Property {
    void check(Random random) throws IOException;
  }

  @Test
  void tablesOfEveryShape() {
    forAllSeeds(random -> assertComesBack(new RandomRows(random).next(2000), random));
  }

  @Test
  void tablesWithAFewBytesChanged() {
    forAllSeeds(
        random -> {
          Rows rows = new RandomRows(random).next(40);
          for (int changes = 0; changes < 8 && rows.bytes().length > 0; changes++) {
            rows.bytes()[random.nextInt(rows.bytes().length)] ^= (byte) (1 << random.nextInt(8));
            assertComesBack(rows, random);
          }
        });
  }

  @Test
  void tablesWithAWrongNumberOfFields() {
    forAllSeeds(
        random -> {
          Rows rows = new RandomRows(random).next(100);
          assertComesBack(new Rows(random.nextInt(rows.fields() + 4), rows.bytes()), random);
        });
  }

  @Test
  void rowsOfArbitraryBytesAndBytesThatAreNoRows() {
    forAllSeeds(
        random -> {
          ByteBuffer bytes = ByteBuffer.allocate((int) Math.pow(400_000, random.nextDouble()));
          random.nextBytes(bytes.array());
          int unit = random.nextBoolean() ? 1 : Long.BYTES;
          for (int at = 0; at < bytes.limit() - Integer.BYTES && random.nextInt(2000) > 0; ) {
            int length = unit * (3 + random.nextInt(20));
            bytes.putInt(at, length);
            at += Integer.BYTES + length;
          }
          assertComesBack(new Rows(random.nextInt(3), bytes.array()), random);
        });
  }

  @Test
  void aStreamThatIsCutAnywhereAndJoinedAgain() {
    forAllSeeds(
        random -> {
          Rows rows = new RandomRows(random).next(300);
          byte[] bytes = rows.bytes();
          int cut = random.nextInt(bytes.length + 1);
          int nextRow = 0;
          while (nextRow < cut) {
            nextRow += Integer.BYTES + ByteBuffer.wrap(bytes).getInt(nextRow);
          }
          ByteArrayOutputStream frames = new ByteArrayOutputStream();
          frames.write(new Rows(rows.fields(), Arrays.copyOf(bytes, cut)).frames(Compressor.lz4()));
          RowCutter second = Stored.cutter(rows.fields(), Compressor.lz4(), frames);
          second.beginInsideRow(nextRow - cut);
          second.write(bytes, cut, bytes.length - cut);
          second.end();
          assertThat(Arrays.mismatch(Stored.read(frames.toByteArray()), bytes)).isEqualTo(-1);
        });
  }

  @Test
  void aStreamThatPausesAnywhere() {
    forAllSeeds(
        random -> {
          Rows rows = new RandomRows(random).next(1000);
          byte[] bytes = rows.bytes();
          ByteArrayOutputStream frames = new ByteArrayOutputStream();
          RowCutter cutter = Stored.cutter(rows.fields(), Compressor.lz4(), frames);
          for (int at = 0, count; at < bytes.length; at += count) {
            count = Math.min(bytes.length - at, 1 + random.nextInt(60_000));
            cutter.write(bytes, at, count);
            RowCutter.Rest rest = cutter.pause();
            assertThat(cutter.isEmpty()).isTrue();
            cutter.resume(rest);
          }
          cutter.end();
          assertThat(Arrays.mismatch(Stored.read(frames.toByteArray()), bytes)).isEqualTo(-1);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 64, 65, 5000, 20_000})
  void anyNumberOfFields(int fields) throws IOException {
    IntFunction<Cell> cell = row -> row % 3 == 0 ? Cell.NULL : Cell.of("row " + row);
    assertComesBack(
        Rows.of(100_000 / (fields + 1), Collections.nCopies(fields, cell)), new Random(1));
  }

  @Test
  void noRowsAreNoBytes() throws IOException {
    assertThat(new Rows(3, new byte[0]).frames(Compressor.lz4())).isEmpty();
  }

  @Test
  void aRowOf100MbNeedsNoMoreMemoryThanAFrame() throws IOException {
    Rows rows =
        Rows.of(5, List.of(row -> Cell.of(new byte[row == 2 ? 100_000_000 : 10]), Cell::of));
    assertComesBack(rows, new Random(1));
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    RowCutter writer = Stored.cutter(2, Compressor.lz4(), OutputStream.nullOutputStream());
    writer.write(rows.bytes(), 0, rows.bytes().length);
    writer.end();
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1 << 20);
  }

  private static void assertComesBack(Rows rows, Random random) throws IOException {
    byte[] frames = rows.frames(random.nextInt(4) == 0 ? Compressor.zstd(1) : Compressor.lz4());
    assertThat(Arrays.mismatch(Stored.read(frames), rows.bytes())).isEqualTo(-1);
  }

  private static void forAllSeeds(Property property) {
    for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
      try {
        // Neighbouring seeds would begin with nearly the same number.
        property.check(new Random(seed * 0x9e3779b97f4a7c15L));
      } catch (Throwable e) {
        throw new AssertionError("Repeat with -Dmillrace.columns.first=" + seed, e);
      }
    }
  }
}
