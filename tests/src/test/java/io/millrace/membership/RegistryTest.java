package io.millrace.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.config.Settings;
import io.millrace.wire.Digest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.openjdk.jol.info.GraphLayout;

class RegistryTest {
  private final AtomicLong now = new AtomicLong();
  private final Registry registry = new Registry(Settings.defaults(), now::get);

  static Descriptor descriptor(String name, long incarnation) {
    return new Descriptor(
        name,
        "host",
        incarnation,
        1,
        "AAAA",
        new Digest(new TreeMap<>(Map.of("a.b", "\"c\""))),
        7000);
  }

  @Test
  void aPeerIsListedOnlyBetweenReadyAndDraining() {
    assertThat(listing("a")).isEqualTo(new Listing.NotReady());
    registry.publish(descriptor("a", 1)).join();
    assertThat(listing("a")).isEqualTo(new Listing.NotReady());

    registry.announce("a", 1, Phase.READY);
    assertThat(listing("a")).isEqualTo(new Listing.Ready(descriptor("a", 1), Health.SERVING));

    registry.announce("a", 1, Phase.DRAINING);
    registry.announce("a", 1, Phase.READY);
    assertThat(listing("a")).isEqualTo(new Listing.Departed());
  }

  @Test
  void eachIncarnationHasItsOwnNumberAndAnEarlierOneHasNoSay() {
    int first = join("a", 1);
    int second = join("a", 2);
    registry.announce("a", 1, Phase.LEFT);

    assertThat(second).isNotEqualTo(first).isEqualTo(registry.publish(descriptor("a", 2)).join());
    assertThat(listing("a")).isEqualTo(new Listing.Ready(descriptor("a", 2), Health.SERVING));
  }

  @Test
  void aSilentPeerIsSuspectAtThreeSecondsDeadAtNineAndServingAtItsNextBeat() {
    join("a", 1);
    List<Health> bySecond = new ArrayList<>();
    for (int second = 1; second <= 9; second++) {
      now.addAndGet(TimeUnit.SECONDS.toNanos(1));
      bySecond.add(health("a"));
    }
    registry.announce("a", 1, Phase.READY);

    assertThat(bySecond.indexOf(Health.SUSPECT) + 1).isEqualTo(3);
    assertThat(bySecond.indexOf(Health.DEAD) + 1).isEqualTo(9);
    assertThat(health("a")).isEqualTo(Health.SERVING);
  }

  @Test
  void aPeerThatPublishesAgainWithoutUcxStaysReadyAndIsAChange() {
    int number = join("a", 1);
    long version = registry.version();
    Descriptor less = descriptor("a", 1).withoutUcx();

    assertThat(registry.publish(less).join()).isEqualTo(number);
    assertThat(registry.changesSince(version).join().listings())
        .isEqualTo(Map.of("a", new Listing.Ready(less, Health.SERVING)));
  }

  @Test
  void itsOwnPauseCondemnsNobody() {
    join("a", 1);

    now.addAndGet(TimeUnit.MINUTES.toNanos(5));

    assertThat(health("a")).isEqualTo(Health.SERVING);
  }

  @Test
  void changesHoldOnlyWhatChanged() {
    join("a", 1);
    join("b", 1);
    long version = registry.changesSince(0).join().version();
    registry.announce("a", 1, Phase.READY);
    registry.remove("b");
    registry.publishNoCarrier("c", "no library");

    Changes changes = registry.changesSince(version).join();

    assertThat(changes.complete()).isFalse();
    assertThat(changes.listings())
        .isEqualTo(Map.of("b", new Listing.Departed(), "c", new Listing.WithoutUcx("no library")));
  }

  @Test
  void memoryStaysFlatAsPeersComeAndGoAndALateReaderGetsEverything() {
    join("stayer", 1);
    long early = registry.changesSince(0).join().version();
    churn(100_000, 112_000);
    long before = GraphLayout.parseInstance(registry).totalSize();

    churn(112_000, 150_000);

    assertThat(GraphLayout.parseInstance(registry).totalSize()).isLessThan(before * 101 / 100);
    Changes changes = registry.changesSince(early).join();
    assertThat(changes.complete()).isTrue();
    assertThat(changes.listings()).containsKey("stayer");
  }

  @Test
  void refusesAnAddressOfMoreThan4096Bytes() {
    String address = Base64.getEncoder().encodeToString(new byte[4097]);

    assertThatThrownBy(
            () -> new Descriptor("a", "host", 1, 1, address, descriptor("a", 1).digest(), 0))
        .hasMessageContainingAll("4097", "4096");
  }

  private void churn(int from, int to) {
    for (int i = from; i < to; i++) {
      join("peer-" + i, i);
      registry.announce("peer-" + i, i, Phase.LEFT);
    }
  }

  private int join(String name, long incarnation) {
    int number = registry.publish(descriptor(name, incarnation)).join();
    registry.announce(name, incarnation, Phase.READY);
    return number;
  }

  private Listing listing(String name) {
    return registry.lookup(name).join();
  }

  private Health health(String name) {
    return ((Listing.Ready) listing(name)).health();
  }
}
