package io.millrace.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.millrace.columns.bytes.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A damaged frame gives a plain {@link IOException}: no row, and no large allocation. */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class DamageTest {
  private static final long SEED = Long.getLong("millrace.fuzz.seed", 1);
  private static final int MUTATIONS = Integer.getInteger("millrace.fuzz.mutations", 40_000);
  private static final int FOR_EACH_FRAME = 200;

  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final Random random = new Random(SEED);
  private final FrameReader reader = new FrameReader();

  private interface Mutation {
    void check(byte[] frame) throws IOException;
  }

  @Test
  void everyMutationIsRefused() throws IOException {
    forAllMutations(
        frame -> {
          byte[] changed = mutate(frame, 0, frame.length);
          if (random.nextInt(8) == 0) {
            changed = Arrays.copyOf(changed, 1 + random.nextInt(frame.length - 1));
          }
          assertThat(isRefused(changed, 1 << 20)).isEqualTo(!Arrays.equals(changed, frame));
        });
  }

  /** Damage in memory before the hash was taken would look like this. */
  @Test
  void aMutationUnderARightHashGivesNoOtherException() throws IOException {
    int[] refused = {0};
    forAllMutations(
        frame -> {
          int end = frame.length - Frame.HASH_BYTES;
          byte[] changed = mutate(frame, 1, end);
          Words.setHalf(changed, end, Frame.hash(changed, 0, end));
          refused[0] += isRefused(changed, 4 << 20) ? 1 : 0;
        });
    assertThat(refused[0]).isBetween(MUTATIONS / 10, MUTATIONS - MUTATIONS / 10);
  }

  @Test
  void aFrameOfAnotherVersionIsRefusedByItsFirstByte() throws IOException {
    byte[] frame = Rows.of(30, List.of(Cell::of)).frames(Compressor.lz4());
    frame[0]++;
    assertThat(FirstByte.isOurs(Byte.toUnsignedInt(frame[0]))).isTrue();
    assertThatThrownBy(() -> Stored.read(frame)).hasMessageContaining("starts with 0xc3, not 0xc2");
  }

  private void forAllMutations(Mutation mutation) throws IOException {
    byte[] frame = {};
    for (int i = 0; i < MUTATIONS; i++) {
      frame = i % FOR_EACH_FRAME == 0 ? nextFrame() : frame;
      try {
        mutation.check(frame);
      } catch (Throwable e) {
        throw new AssertionError("Mutation %d of seed %d".formatted(i, SEED), e);
      }
    }
  }

  private byte[] nextFrame() throws IOException {
    Rows rows;
    byte[] frame;
    do {
      rows = new RandomRows(random).next(100);
      frame = rows.frames(random.nextBoolean() ? Compressor.zstd(1) : Compressor.lz4());
    } while (frame.length == 0
        || frame[0] != (byte) FirstByte.FRAME
        || rows.bytes().length > Frame.MOST_PLAIN);
    Stored.read(frame); // Loading classes would count as allocation.
    return frame;
  }

  private byte[] mutate(byte[] frame, int from, int to) {
    byte[] changed = frame.clone();
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      // The lengths are at the start.
      int at = random.nextInt(from, random.nextBoolean() ? to : Math.min(to, 12));
      switch (random.nextInt(4)) {
        case 0 -> changed[at] ^= (byte) (1 << random.nextInt(8));
        case 1 -> changed[at] = (byte) random.nextInt();
        case 2 -> changed[at] += (byte) random.nextInt(-3, 4);
        default ->
            Arrays.fill(
                changed, at, Math.min(to, at + random.nextInt(9)), (byte) -random.nextInt(2));
      }
    }
    return changed;
  }

  private boolean isRefused(byte[] frame, long mostAllocated) {
    long before = threads.getCurrentThreadAllocatedBytes();
    IOException refusal = null;
    try {
      reader.read(new ByteArrayInputStream(frame));
    } catch (IOException e) {
      refusal = e;
    }
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(mostAllocated);
    if (refusal != null) {
      assertThat(refusal.getClass()).isEqualTo(IOException.class);
    }
    return refusal != null;
  }
}
