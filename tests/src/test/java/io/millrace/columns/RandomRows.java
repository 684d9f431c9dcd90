package io.millrace.columns;

import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded tables whose columns tempt every form and layout, and sometimes just miss it. */
final class RandomRows {
  private static final long[] EDGES = {
    0, 1, -1, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 31, 1L << 32, 0xffffffffL, 0x7ff8000000000001L
  };

  private final Random random;

  RandomRows(Random random) {
    this.random = random;
  }

  Rows next(int mostRows) {
    int count = (int) Math.pow(mostRows + 1, random.nextDouble());
    int fields = random.nextInt(30) == 0 ? 60 + random.nextInt(10) : random.nextInt(6);
    return Rows.of(fields < 60 ? count : count / 20, columns(fields, 0));
  }

  private List<IntFunction<Cell>> columns(int count, int depth) {
    return Stream.generate(() -> column(depth)).limit(count).toList();
  }

  private IntFunction<Cell> column(int depth) {
    IntToLongFunction numbers = numbers();
    double power = Math.pow(10, random.nextInt(12));
    BigInteger zeros = BigInteger.TEN.pow(random.nextInt(20));
    int length = random.nextInt(random.nextBoolean() ? 50 : 9);
    return switch (random.nextInt(depth < 3 ? 12 : 8)) {
      case 0, 1 -> withNulls(row -> Cell.of(numbers.applyAsLong(row)));
      case 2 -> withNulls(row -> Cell.ofInt((int) numbers.applyAsLong(row)));
      case 3 -> withNulls(row -> Cell.ofDouble(numbers.applyAsLong(row) / power));
      case 4 -> withNulls(row -> Cell.ofFloat((float) (numbers.applyAsLong(row) / power)));
      case 5 ->
          mix(
              row -> Cell.wideDecimal(BigInteger.valueOf(numbers.applyAsLong(row)).multiply(zeros)),
              row -> Cell.NULL_WIDE_DECIMAL);
      case 6 -> withNulls(row -> Cell.of("%018x".formatted(numbers.applyAsLong(row))));
      case 7 -> withNulls(row -> Cell.of(bytes(numbers.applyAsLong(row), length)));
      case 8 -> withNulls(struct(columns(random.nextInt(4), depth + 1)));
      case 9 -> withNulls(list(column(depth + 1), Long.BYTES, sizes()));
      case 10 ->
          withNulls(list(row -> Cell.of(numbers.applyAsLong(row)), 1 << (length % 4), sizes()));
      default -> withNulls(map(column(depth + 1), column(depth + 1), sizes()));
    };
  }

  private IntToLongFunction numbers() {
    int shift = random.nextInt(Long.SIZE);
    long base = random.nextBoolean() ? edge() : random.nextLong() >> random.nextInt(Long.SIZE);
    long step = 1 + random.nextLong(1000);
    long[] few = random.longs(1 + random.nextInt(40)).toArray();
    IntToLongFunction usual =
        switch (random.nextInt(6)) {
          case 0 -> row -> random.nextLong() >> shift;
          case 1 -> row -> base + (random.nextLong() >>> shift);
          case 2 -> row -> base + step * row + random.nextInt(1 + shift);
          case 3 -> row -> few[random.nextInt(few.length)] >> shift;
          case 4 -> row -> few[row / (1 + shift) % few.length];
          default -> row -> base + step * 2 * (random.nextLong() >> shift >> 12);
        };
    double odd = chance();
    return row -> random.nextDouble() < odd ? edge() : usual.applyAsLong(row);
  }

  private long edge() {
    return EDGES[random.nextInt(EDGES.length)];
  }

  private double chance() {
    return random.nextBoolean() ? 0 : Math.pow(random.nextDouble(), 4);
  }

  private IntFunction<Cell> withNulls(IntFunction<Cell> column) {
    return mix(column, row -> Cell.NULL);
  }

  private IntFunction<Cell> mix(IntFunction<Cell> usual, IntFunction<Cell> other) {
    double chance = chance();
    return row -> (random.nextDouble() < chance ? other : usual).apply(row);
  }

  private IntToLongFunction sizes() {
    int most = 1 + random.nextInt(4);
    return row -> row % 97 == 50 ? 65 : Math.floorMod(row * 7 / 3, most + 1);
  }

  private static byte[] bytes(long seed, int most) {
    Random source = new Random(seed);
    byte[] bytes = new byte[source.nextInt(most + 1)];
    source.nextBytes(bytes);
    return bytes;
  }

  private static IntFunction<Cell> struct(List<IntFunction<Cell>> fields) {
    return row -> Cell.struct(fields.stream().map(field -> field.apply(row)).toList());
  }

  private static IntFunction<Cell> list(IntFunction<Cell> of, int step, IntToLongFunction sizes) {
    return row ->
        Cell.list(
            IntStream.range(row, row + (int) sizes.applyAsLong(row)).mapToObj(of).toList(), step);
  }

  private static IntFunction<Cell> map(
      IntFunction<Cell> keys, IntFunction<Cell> values, IntToLongFunction sizes) {
    return row ->
        Cell.map(
            list(keys, Long.BYTES, sizes).apply(row), list(values, Long.BYTES, sizes).apply(row));
  }
}
