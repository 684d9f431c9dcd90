package io.millrace.sort;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SorterTest {
  /** A row's id is its number times the spacing. */
  private static final class Numbers extends Key {
    private final long[] values;
    private final int spacing;

    Numbers(long[] values, int spacing, boolean descending) {
      super(descending);
      this.values = values;
      this.spacing = spacing;
    }

    @Override
    protected int read(Group group, int offset, long[] digits) {
      for (int row = 0; row < group.size(); row++) {
        digits[row] = values[group.id(row) / spacing];
      }
      return END;
    }

    Comparator<Integer> order() {
      Comparator<Integer> ascending = Comparator.comparingLong(id -> values[id / spacing]);
      return isDescending() ? ascending.reversed() : ascending;
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, 300);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void givesTheOrderOfAStableSortAndKeepsTiesInOrderAtEveryMoment(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int count = 1 + random.nextInt(1 << random.nextInt(15));
    int spacing = random.nextBoolean() ? 1 : Integer.MAX_VALUE / count;
    List<Step> steps = new ArrayList<>();
    Comparator<Integer> order = Comparator.comparingInt(unused -> 0);
    for (int keys = random.nextInt(1, 6); keys > 0; keys--) {
      long[] values = LongStream.generate(values(random)).limit(count).toArray();
      Numbers key = new Numbers(values, spacing, random.nextBoolean());
      steps.add(key);
      order = order.thenComparing(key.order());
    }
    List<Integer> expected =
        IntStream.range(0, count).mapToObj(row -> row * spacing).sorted(order).toList();
    Sorter sorter = sorter(steps, count, spacing);

    int part = random.nextInt(count + 1);
    sorter.settle(part);
    assertThat(ids(sorter, part)).as("seed %d", seed).isEqualTo(expected.subList(0, part));
    assertThat(ids(sorter, count).stream().sorted(order).toList())
        .as("seed %d", seed)
        .isEqualTo(expected);
    sorter.settle(count);
    assertThat(ids(sorter, count)).as("seed %d", seed).isEqualTo(expected);
  }

  @Test
  void evaluatesOnlyRowsThatTieAndLeavesThemInOrderIfThatFails() {
    List<Integer> evaluated = new ArrayList<>();
    Evaluation failsOnThree =
        new Evaluation() {
          @Override
          protected boolean evaluate(Group group) {
            IntStream.range(0, group.size()).map(group::id).forEach(evaluated::add);
            return group.size() != 3;
          }
        };
    // Enough rows that the first key leaves room in their words.
    long[] values =
        LongStream.concat(LongStream.of(7, 5, 7, 1, 5, 7), LongStream.range(8, 28)).toArray();
    Key first = new Numbers(values, 1, false);
    Key second = new Numbers(LongStream.range(0, values.length).toArray(), 1, true);
    Sorter sorter = sorter(List.of(first, failsOnThree, second), values.length, 1);

    sorter.settle(values.length);

    assertThat(ids(sorter, 6)).containsExactly(3, 4, 1, 0, 2, 5);
    assertThat(evaluated).containsExactly(1, 4, 0, 2, 5);
  }

  private static LongSupplier values(SplittableRandom random) {
    long base = random.nextLong();
    long mask = random.nextLong() >>> random.nextInt(Long.SIZE);
    int shift = random.nextInt(Long.SIZE);
    return switch (random.nextInt(6)) {
      case 0 -> () -> base;
      case 1 -> () -> base + random.nextInt(3);
      case 2 -> () -> random.nextLong() >> shift;
      case 3 -> () -> base ^ (random.nextLong() & mask);
      case 4 -> () -> random.nextLong() >> random.nextInt(Long.SIZE);
      default -> () -> (long) random.nextInt(-20, 20) << shift;
    };
  }

  private static Sorter sorter(List<Step> steps, int count, int spacing) {
    long[] ids = LongStream.range(0, count).map(row -> row * spacing).toArray();
    return new Sorter(steps, ids, new long[count], count);
  }

  private static List<Integer> ids(Sorter sorter, int count) {
    return IntStream.range(0, count).mapToObj(sorter::id).toList();
  }
}
