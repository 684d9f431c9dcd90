package io.millrace.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.wire.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ArenaTest {

  @Property(seed = "6", tries = 30)
  void windowsStayInsideTheMemoryAndNeverOverlap(
      @ForAll @IntRange(min = 128, max = 1024) int windowKib,
      @ForAll @IntRange(min = 8, max = 40) int times) {
    int bytes = Math.max(2 << 20, (windowKib * times) << 10);
    Arena arena = new Arena(ByteBuffer.allocate(bytes), windowKib << 10, Limits.CONTROL_BYTES);
    List<Window> windows = new ArrayList<>();
    for (Budget budget : List.of(arena.serving(), arena.fetching())) {
      for (WindowPool pool : List.of(budget.data(), budget.controlIn(), budget.controlOut())) {
        assertThat(pool.capacity()).isGreaterThanOrEqualTo(2);
        while (pool.available() > 0) {
          windows.add(pool.acquire(() -> {}));
        }
      }
    }
    windows.sort(Comparator.comparingInt(Window::offset));

    int end = 0;
    for (Window window : windows) {
      assertThat(window.offset() - Window.HEADROOM).isGreaterThanOrEqualTo(end);
      end = window.offset() + window.size();
    }
    assertThat(end).isBetween(bytes - (windowKib << 10) - Window.HEADROOM, bytes);
  }

  @Test
  void aFreedWindowGoesToWhoeverWaitedLongest() {
    WindowPool pool = new WindowPool(ByteBuffer.allocate(1024), 0, 1, 100);
    Window only = pool.acquire(() -> {});
    List<String> served = new ArrayList<>();
    for (String name : List.of("first", "second")) {
      assertThat(pool.acquire(() -> served.add(name + " " + (pool.acquire(() -> {}) == only))))
          .isNull();
    }

    only.release();

    assertThat(served).containsExactly("first true");
  }

  @Test
  void refusesASecondRelease() {
    Window window = new WindowPool(ByteBuffer.allocate(1024), 0, 1, 100).acquire(() -> {});
    window.release();

    assertThatThrownBy(window::release).isInstanceOf(IllegalStateException.class);
  }
}
