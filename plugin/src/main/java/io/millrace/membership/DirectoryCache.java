package io.millrace.membership;

import io.millrace.loop.Loop;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A reader's copy of the directory. One question brings all that changed, so connecting to every
 * peer costs the directory a message for each reader, not one for each pair. Loop-confined.
 */
public final class DirectoryCache {
  /** Any older, and a departed peer's port could belong to another process by now. */
  private static final Duration FRESH = Duration.ofSeconds(1);

  /** The least time between two questions, while a peer that is not ready is awaited. */
  private static final Duration PAUSE = Duration.ofMillis(50);

  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(5);
  private static final Duration LONGEST_PATIENCE = Duration.ofSeconds(40);

  private final Directory directory;
  private final Loop loop;
  private final Map<String, Listing> listings = new HashMap<>();
  private final Map<Consumer<Listing>, String> awaited = new LinkedHashMap<>();
  private long version;
  private long departures;
  private long freshUntil;
  private boolean asking;
  private long asked;
  private long applied;
  private Duration patience = FIRST_PATIENCE;

  public DirectoryCache(Directory directory, Loop loop) {
    this.directory = directory;
    this.loop = loop;
    this.freshUntil = loop.nanoTime();
  }

  public Directory directory() {
    return directory;
  }

  /** Calls back, later, once the name is anything but {@link Listing.NotReady}. */
  public void await(String name, Consumer<Listing> callback) {
    awaited.put(callback, name);
    loop.execute(
        () -> {
          if (loop.nanoTime() - freshUntil < 0) {
            answer(callback);
          }
          ask();
        });
  }

  public void stopAwaiting(Consumer<Listing> callback) {
    awaited.remove(callback);
  }

  private void ask() {
    if (asking || awaited.isEmpty()) {
      return;
    }
    // Starting afresh now and then forgets the departed peers that the directory has forgotten.
    CompletableFuture<Changes> question =
        directory.changesSince(departures > Registry.DEPARTED_KEPT ? 0 : version);
    long number = ++asked;
    asking = true;
    loop.whenDone(question, changes -> onAnswer(number, changes));
    // A question may never be answered, so the next one does not wait for it for ever.
    loop.schedule(
        patience,
        () -> {
          if (number == asked && !question.isDone()) {
            patience = Collections.min(List.of(patience.multipliedBy(2), LONGEST_PATIENCE));
            askAgain(number);
          }
        });
  }

  /** A late answer counts too, or a busy directory would work and never be heard. */
  private void onAnswer(long number, @Nullable Changes changes) {
    loop.schedule(PAUSE, () -> askAgain(number));
    if (changes == null || number < applied) {
      return;
    }
    applied = number;
    patience = FIRST_PATIENCE;
    if (changes.complete()) {
      listings.clear();
      departures = 0;
    } else {
      departures +=
          changes.listings().values().stream().filter(Listing.Departed.class::isInstance).count();
    }
    listings.putAll(changes.listings());
    version = changes.version();
    freshUntil = loop.nanoTime() + FRESH.toNanos();
    List.copyOf(awaited.keySet()).forEach(this::answer);
  }

  private void askAgain(long after) {
    if (after == asked) {
      asking = false;
      ask();
    }
  }

  private void answer(Consumer<Listing> callback) {
    Listing listing = listings.get(awaited.get(callback));
    if (listing != null && !(listing instanceof Listing.NotReady)) {
      awaited.remove(callback);
      callback.accept(listing);
    }
  }
}
