package io.millrace.spark.driver;

import io.millrace.loop.Clock;
import io.millrace.membership.Changes;
import io.millrace.membership.Registry;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells readers what has changed in a directory. Those that are far behind share one encoding of
 * it, so the driver's work for each does not grow with the cluster. One thread calls it.
 */
final class Snapshots {
  /** Health is no change, so only a new snapshot shows it. */
  private static final long KEPT_FOR = TimeUnit.SECONDS.toNanos(1);

  /** So many changes cost about as much to encode as a snapshot does to send. */
  private static final int FEW_CHANGES = 100;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy is what it saves.
  private record Snapshot(byte[] bytes, long version, long takenAt) {}

  private final Registry registry;
  private final Clock clock;
  private @Nullable Snapshot last;

  Snapshots(Registry registry, Clock clock) {
    this.registry = registry;
    this.clock = clock;
  }

  /** Parts for {@link DriverJson#unpack}. */
  byte[][] changesSince(long known) {
    long version = registry.version();
    if (known > 0 && version - known <= FEW_CHANGES) {
      return new byte[][] {encodeSince(known)};
    }
    long now = clock.nanoTime();
    if (last == null || now - last.takenAt() > KEPT_FOR || version - last.version() > FEW_CHANGES) {
      Changes all = registry.changesSince(0).join();
      last = new Snapshot(DriverJson.pack(all), all.version(), now);
    }
    return new byte[][] {last.bytes(), encodeSince(last.version())};
  }

  private byte[] encodeSince(long known) {
    return DriverJson.pack(registry.changesSince(known).join());
  }
}
