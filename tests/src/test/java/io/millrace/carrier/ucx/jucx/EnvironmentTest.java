package io.millrace.carrier.ucx.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Pointer;
import io.millrace.testing.ChildJvm;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class EnvironmentTest {
  @Test
  void otherThreadsMayReadWhileNamesAreAdded() throws Exception {
    // The C library then fills freed memory with rubbish.
    Map<String, String> variables = Map.of("MALLOC_PERTURB_", "165", "KEPT", "old");
    try (ChildJvm child = new ChildJvm(Race.class, variables, List.of())) {
      assertThat(child.readLine()).isEqualTo("0 misses, old, new, 2999");
      assertThat(child.finish()).isZero();
    }
  }

  static final class Race {
    private Race() {}

    public static void main(String[] arguments) {
      AtomicLong misses = new AtomicLong();
      Environment.set("CHANGED", "old");
      Thread reader =
          new Thread(
              () -> {
                for (int i = 0; i < 50_000_000; i++) {
                  boolean right = Libc.getenv("ABSENT") == null && Libc.getenv("CHANGED") != null;
                  misses.addAndGet(right ? 0 : 1);
                }
              });
      reader.setDaemon(true);
      reader.start();
      for (int i = 0; i < 3000; i++) {
        Environment.set("ADDED_" + i, Integer.toString(i));
      }
      Environment.setUnlessSet("KEPT", "new");
      Environment.set("CHANGED", "new");
      System.out.printf(
          "%d misses, %s, %s, %s%n",
          misses.get(), read("KEPT"), read("CHANGED"), read("ADDED_2999"));
    }

    private static String read(String name) {
      Pointer value = Libc.getenv(name);
      return value == null ? "nothing" : value.getString(0);
    }
  }
}
