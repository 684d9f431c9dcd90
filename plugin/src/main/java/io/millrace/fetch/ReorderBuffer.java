package io.millrace.fetch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a fetch's chunks back in order, and hands them to its reader. Their bytes stand on the
 * fetch's account from the request until the reader gives them back. Loop-confined.
 */
final class ReorderBuffer {
  private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
  private final Queue<Place> places = new ArrayDeque<>();
  private final FlowControl.Account account;

  /** The place in line of a chunk that was asked for. */
  static final class Place {
    /** Null for a fetch's first window, whose slices the server chooses. */
    final WindowPlanner.@Nullable Span span;

    private int bytes;
    private @Nullable Chunk chunk;

    private Place(WindowPlanner.@Nullable Span span, int bytes) {
      this.span = span;
      this.bytes = bytes;
    }
  }

  ReorderBuffer(FlowControl.Account account) {
    this.account = account;
  }

  /** What the reader takes from, on its own thread. */
  BlockingQueue<Outcome> outcomes() {
    return outcomes;
  }

  boolean isWaitingForChunks() {
    return !places.isEmpty();
  }

  Place reserve(WindowPlanner.@Nullable Span span, int bytes) {
    Place place = new Place(span, bytes);
    account.charge(bytes);
    places.add(place);
    return place;
  }

  void fill(Place place, Chunk chunk) {
    account.charge(chunk.footprint() - place.bytes);
    place.bytes = chunk.footprint();
    place.chunk = chunk;
    while (!places.isEmpty() && places.element().chunk != null) {
      Chunk next = requireNonNull(places.remove().chunk);
      if (next.sliceCount() > 0) {
        outcomes.add(next);
      } else {
        giveBack(next);
      }
    }
  }

  void giveBack(Chunk chunk) {
    account.charge(-chunk.footprint());
    account.onConsumed(chunk.span().bytes());
    chunk.release();
  }

  /** The slices that the reader must have next, if they have been planned. */
  Optional<WindowPlanner.Span> awaited() {
    return Optional.ofNullable(places.peek()).map(place -> place.span);
  }

  /** Gives up on all that the reader cannot see yet. */
  void forgetPlaces() {
    List<Place> forgotten = List.copyOf(places);
    places.clear();
    forgotten.forEach(place -> account.charge(-place.bytes));
    // Last, since a window that comes free may wake this fetch.
    forgotten.stream().flatMap(place -> Stream.ofNullable(place.chunk)).forEach(Chunk::release);
  }

  /** Takes back the chunks that the reader has not taken, and wakes it. */
  void discard() {
    for (Outcome unread = outcomes.poll(); unread != null; unread = outcomes.poll()) {
      if (unread instanceof Chunk chunk) {
        giveBack(chunk);
      }
    }
    outcomes.add(Fetch.CANCELLED);
  }
}
