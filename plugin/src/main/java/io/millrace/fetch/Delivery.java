package io.millrace.fetch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/** Puts a fetch's chunks back in order, and hands them to its reader. Loop-confined. */
final class Delivery {
  private final BlockingQueue<Outcome> outcomes;
  private final Queue<Place> places = new ArrayDeque<>();
  private int ahead;

  /** The place in line of a chunk that was asked for. */
  static final class Place {
    /** Null for a fetch's first window, whose slices the server chooses. */
    final WindowPlanner.@Nullable Span span;

    private @Nullable Chunk chunk;

    private Place(WindowPlanner.@Nullable Span span) {
      this.span = span;
    }

    private int windows() {
      return span == null ? 1 : span.windows();
    }
  }

  Delivery(BlockingQueue<Outcome> outcomes) {
    this.outcomes = outcomes;
  }

  /** The windows that were asked for and that the reader has not given back. */
  int ahead() {
    return ahead;
  }

  boolean isWaitingForChunks() {
    return !places.isEmpty();
  }

  Place reserve(WindowPlanner.@Nullable Span span) {
    Place place = new Place(span);
    ahead += place.windows();
    places.add(place);
    return place;
  }

  void fill(Place place, Chunk chunk) {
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
    ahead -= chunk.span().windows();
    chunk.release();
  }

  /** Ends the fetch. Chunks that the reader can already see stay there for it. */
  void end(Outcome last) {
    outcomes.add(last);
    forgetPlaces().forEach(Chunk::release);
  }

  /** The slices that the reader must have next, if they have been planned. */
  Optional<WindowPlanner.Span> awaited() {
    return Optional.ofNullable(places.peek()).map(place -> place.span);
  }

  /** Gives up on all that the reader cannot see yet. The caller releases what came early. */
  List<Chunk> forgetPlaces() {
    List<Chunk> early = new ArrayList<>();
    for (Place place = places.poll(); place != null; place = places.poll()) {
      ahead -= place.windows();
      if (place.chunk != null) {
        early.add(place.chunk);
      }
    }
    return early;
  }

  /** Takes back the chunks that the reader has not taken, and wakes it. */
  void discard() {
    for (Outcome unread = outcomes.poll(); unread != null; unread = outcomes.poll()) {
      if (unread instanceof Chunk chunk) {
        chunk.release();
      }
    }
    outcomes.add(Fetch.CANCELLED);
  }
}
