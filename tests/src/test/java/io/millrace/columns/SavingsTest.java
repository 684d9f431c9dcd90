package io.millrace.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each kind of column takes little more than the bits that it must. Only its own form can do so.
 */
class SavingsTest {
  private static final int ROWS = 20_000;

  static Stream<Arguments> columns() {
    Random random = new Random(1);
    long[] few = random.longs(16).toArray();
    long[] many = random.longs(ROWS).toArray();
    BigInteger scale = BigInteger.TEN.pow(16);
    IntFunction<Cell> small = row -> Cell.of(random.nextInt(1024));
    IntFunction<Cell> word = row -> Cell.of("word " + few[random.nextInt(16)]);
    return Stream.of(
        takes("a constant", 0.1, row -> Cell.of(few[0])),
        takes("a narrow range", 10.1, row -> Cell.of(few[0] + random.nextInt(1024))),
        takes("random longs", 64.1, row -> Cell.of(many[row])),
        takes("ints of both signs", 14.1, row -> Cell.ofInt(random.nextInt(-8192, 8192))),
        takes("sorted keys", 5, row -> Cell.of(row * 1001L + random.nextInt(8))),
        takes("runs", 7.5, row -> Cell.of(many[row / 10])),
        takes("few numbers", 4.3, row -> Cell.of(few[random.nextInt(16)])),
        takes("whole seconds", 16.1, row -> Cell.of(few[1] + random.nextInt(65536) * 1_000_000L)),
        takes(
            "nulls among large values",
            17,
            row ->
                random.nextInt(20) == 0 ? Cell.NULL : Cell.of((1L << 50) + random.nextInt(65536))),
        takes(
            "values among nulls",
            4.5,
            row -> random.nextInt(20) == 0 ? Cell.of(many[row]) : Cell.NULL),
        takes("prices", 16.1, row -> Cell.ofDouble(random.nextInt(-32768, 32768) / 100.0)),
        takes(
            "prices, and a few that are no numbers",
            17,
            row -> Cell.ofDouble(row % 100 == 7 ? Double.NaN : random.nextInt(65536) / 100.0)),
        takes("floats", 14.1, row -> Cell.ofFloat(random.nextInt(16384) / 10f)),
        takes("measured doubles", 58, row -> Cell.ofDouble(random.nextGaussian())),
        takes(
            "wide decimals with nulls",
            17,
            row ->
                row % 10 == 0
                    ? Cell.NULL_WIDE_DECIMAL
                    : Cell.wideDecimal(BigInteger.valueOf(random.nextInt(-32768, 32768)))),
        takes(
            "wide decimals of 18 places",
            20.2,
            row -> Cell.wideDecimal(scale.multiply(BigInteger.valueOf(random.nextInt(1 << 20))))),
        takes("few words", 5.4, word),
        takes("flags", 2.1, row -> Cell.of(String.valueOf("ABCD".charAt(random.nextInt(4))))),
        takes("amounts", 12, row -> Cell.of((long) (random.nextExponential() * 1000))),
        takes(
            "profits",
            13.2,
            row -> Cell.of((long) (random.nextExponential() * (row % 2 * 2000 - 1000)))),
        takes("ids", 26, row -> Cell.of("ID-%012d".formatted(random.nextInt(1_000_000)))),
        takes("structs", 16, row -> Cell.struct(List.of(small.apply(row), word.apply(row)))),
        takes("lists of longs", 30.3, row -> Cell.list(three(small), Long.BYTES)),
        takes("lists of ints", 30.3, row -> Cell.list(three(small), Integer.BYTES)),
        takes("lists of words", 16, row -> Cell.list(three(word), Long.BYTES)),
        takes(
            "maps",
            48,
            row ->
                Cell.map(Cell.list(three(word), Long.BYTES), Cell.list(three(small), Long.BYTES))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("columns")
  void aColumnTakesFewBits(String name, double mostBits, IntFunction<Cell> column)
      throws IOException {
    assertThat(bitsForARow(List.of(column))).isLessThan(mostBits);
  }

  @Test
  void theEndOfARowThatWasCutDoesNotSpoilTheRowsAfterIt() throws IOException {
    Rows rows = Rows.of(ROWS, List.of(row -> Cell.of(new byte[row == 5 ? 300_001 : 0]), Cell::of));
    assertThat(rows.frames(Compressor.lz4()).length).isLessThan(300_000 + 3000);
  }

  @Test
  void zstdTakesWhatIsLeft() throws IOException {
    Random random = new Random(1);
    Rows rows = Rows.of(ROWS, List.of(row -> Cell.of(new BigInteger(200, random).toString())));
    assertThat(rows.frames(Compressor.zstd(1)).length)
        .isLessThan(rows.frames(Compressor.lz4()).length * 6 / 10);
  }

  private static double bitsForARow(List<IntFunction<Cell>> columns) throws IOException {
    Rows rows = Rows.of(ROWS, columns);
    byte[] frames = rows.frames(Compressor.lz4());
    assertThat(Stored.read(frames)).isEqualTo(rows.bytes());
    return (double) frames.length * Byte.SIZE / ROWS;
  }

  private static Arguments takes(String name, double mostBits, IntFunction<Cell> column) {
    return arguments(name, mostBits, column);
  }

  private static List<Cell> three(IntFunction<Cell> element) {
    return List.of(element.apply(0), element.apply(1), element.apply(2));
  }
}
