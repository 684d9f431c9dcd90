package io.millrace.membership;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.loop.WakingClock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * The directory's own state: Spark's driver keeps one, and peers in one process may share one. It
 * only answers, and never sends, so its work and memory grow linearly with the peers.
 */
public final class Registry implements Directory {
  /** How many departed names are remembered, to spare their readers the wait for READY. */
  static final int DEPARTED_KEPT = 10_000;

  private final Clock clock;
  private final long suspectAfter;
  private final long deadAfter;
  private final Map<String, Member> members = new HashMap<>();
  private final Map<String, String> noCarrier = new HashMap<>();
  private final Set<String> departed = new LinkedHashSet<>();
  // Each name stands once, under the version of its last change.
  private final TreeMap<Long, String> namesByVersion = new TreeMap<>();
  private final Map<String, Long> versionsByName = new HashMap<>();
  private long version;
  private long forgottenVersion;
  private int lastNumber;

  private static final class Member {
    Descriptor descriptor;
    final int number;
    Phase phase = Phase.STARTING;
    long heardAt;

    Member(Descriptor descriptor, int number) {
      this.descriptor = descriptor;
      this.number = number;
    }
  }

  public Registry(Settings settings, Clock clock) {
    // Heartbeats queue up while this process is paused, and their senders must not look dead.
    this.clock = new WakingClock(clock, settings.get(Settings.SUSPECT_AFTER).dividedBy(2));
    this.suspectAfter = settings.get(Settings.SUSPECT_AFTER).toNanos();
    this.deadAfter = settings.get(Settings.DEAD_AFTER).toNanos();
  }

  @Override
  public synchronized CompletableFuture<Integer> publish(Descriptor descriptor) {
    Member member = members.get(descriptor.name());
    if (member == null || member.descriptor.incarnation() != descriptor.incarnation()) {
      forget(descriptor.name());
      member = new Member(descriptor, ++lastNumber);
      members.put(descriptor.name(), member);
    } else if (!member.descriptor.equals(descriptor)) {
      member.descriptor = descriptor;
      changed(descriptor.name());
    }
    return CompletableFuture.completedFuture(member.number);
  }

  @Override
  public synchronized void announce(String name, long incarnation, Phase phase) {
    Member member = members.get(name);
    if (member == null || member.descriptor.incarnation() != incarnation) {
      return;
    }
    member.heardAt = clock.nanoTime();
    if (phase == Phase.LEFT) {
      remove(name);
    } else if (phase.compareTo(member.phase) > 0) {
      member.phase = phase;
      changed(name);
    }
  }

  @Override
  public synchronized CompletableFuture<Listing> lookup(String name) {
    return CompletableFuture.completedFuture(listing(name));
  }

  @Override
  public synchronized CompletableFuture<Changes> changesSince(long known) {
    boolean complete = known <= forgottenVersion;
    Map<String, Listing> listings = new HashMap<>();
    for (String name : namesByVersion.tailMap(complete ? 0 : known, false).values()) {
      listings.put(name, listing(name));
    }
    return CompletableFuture.completedFuture(new Changes(version, complete, listings));
  }

  /** The version of the last change. */
  public synchronized long version() {
    return version;
  }

  /** Those that have published anything, and have not left. */
  public synchronized Set<String> names() {
    Set<String> names = new HashSet<>(members.keySet());
    names.addAll(noCarrier.keySet());
    return names;
  }

  /** Records that a peer has no carrier at all, so that readers do not wait for it. */
  public synchronized void publishNoCarrier(String name, String reason) {
    forget(name);
    noCarrier.put(name, reason);
  }

  /** Records that a peer is gone, whether or not it said so. */
  public synchronized void remove(String name) {
    forget(name);
    departed.add(name);
    if (departed.size() > DEPARTED_KEPT) {
      String oldest = departed.iterator().next();
      departed.remove(oldest);
      forgottenVersion = requireNonNull(versionsByName.remove(oldest));
      namesByVersion.remove(forgottenVersion);
    }
  }

  private void forget(String name) {
    members.remove(name);
    noCarrier.remove(name);
    departed.remove(name);
    changed(name);
  }

  private void changed(String name) {
    Long previous = versionsByName.put(name, ++version);
    if (previous != null) {
      namesByVersion.remove(previous);
    }
    namesByVersion.put(version, name);
  }

  private Listing listing(String name) {
    String reason = noCarrier.get(name);
    if (reason != null) {
      return new Listing.WithoutUcx(reason);
    }
    Member member = members.get(name);
    if (member == null) {
      return departed.contains(name) ? new Listing.Departed() : new Listing.NotReady();
    }
    return switch (member.phase) {
      case STARTING -> new Listing.NotReady();
      case READY -> new Listing.Ready(member.descriptor, health(clock.nanoTime() - member.heardAt));
      case DRAINING, LEFT -> new Listing.Departed();
    };
  }

  private Health health(long silence) {
    if (silence >= deadAfter) {
      return Health.DEAD;
    }
    return silence >= suspectAfter ? Health.SUSPECT : Health.SERVING;
  }
}
