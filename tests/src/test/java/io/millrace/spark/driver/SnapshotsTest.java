package io.millrace.spark.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Settings;
import io.millrace.membership.Changes;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Health;
import io.millrace.membership.Listing;
import io.millrace.membership.Phase;
import io.millrace.membership.Registry;
import io.millrace.wire.Digest;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SnapshotsTest {
  private long now;
  private final Registry registry = new Registry(Settings.defaults(), () -> now);
  private final Snapshots snapshots = new Snapshots(registry, () -> now);

  @Test
  void aReadersCopyEqualsTheDirectoryHoweverFarBehindItWas() {
    long seed = 7;
    Random random = new Random(seed);
    Map<String, Listing> copy = new HashMap<>();
    long version = 0;
    for (int round = 0; round < 300; round++) {
      for (int change = random.nextInt(120); change > 0; change--) {
        String name = "é\0" + random.nextInt(300);
        switch (random.nextInt(4)) {
          case 0 -> registry.remove(name);
          case 1 -> registry.publishNoCarrier(name, "reason " + round);
          case 2 -> registry.publish(descriptor(name, random.nextLong())).join();
          default -> join(name, random.nextLong());
        }
      }
      Changes changes = DriverJson.unpack(snapshots.changesSince(round % 7 == 0 ? 0 : version));
      if (changes.complete()) {
        copy.clear();
      }
      copy.putAll(changes.listings());
      version = changes.version();

      assertThat(copy).as("seed %d", seed).isEqualTo(registry.changesSince(0).join().listings());
    }
  }

  @Test
  void newReadersShareOneEncodingWhileOthersJoin() {
    IntStream.range(0, 5000).forEach(i -> join("executor-" + i, i));
    byte[][] first = snapshots.changesSince(0);
    join("late", 1);
    byte[][] second = snapshots.changesSince(0);

    assertThat(second[0]).isSameAs(first[0]);
    assertThat(second[1]).hasSizeLessThan(300);
    assertThat(DriverJson.unpack(second).listings()).hasSize(5001);
  }

  @Test
  void aNewReaderSeesHealthThatIsAtMostASecondOld() {
    join("silent", 1);
    for (int second = 0; second < 5; second++) {
      snapshots.changesSince(0);
      now += TimeUnit.MILLISECONDS.toNanos(1001);
    }

    assertThat(DriverJson.unpack(snapshots.changesSince(0)).listings())
        .containsValue(new Listing.Ready(descriptor("silent", 1), Health.SUSPECT));
  }

  private void join(String name, long incarnation) {
    registry.publish(descriptor(name, incarnation)).join();
    registry.announce(name, incarnation, Phase.READY);
  }

  private static Descriptor descriptor(String name, long incarnation) {
    Digest digest = new Digest(new TreeMap<>(Map.of("the UCX version", "1." + incarnation % 3)));
    return new Descriptor(name, "host of " + name, incarnation, 1, "AAEC", digest, 7000);
  }
}
