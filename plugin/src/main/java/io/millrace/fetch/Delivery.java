package io.millrace.fetch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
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
    private @Nullable Chunk chunk;
  }

  Delivery(BlockingQueue<Outcome> outcomes) {
    this.outcomes = outcomes;
  }

  /** The chunks that were asked for and that the reader has not given back. */
  int ahead() {
    return ahead;
  }

  boolean isWaitingForChunks() {
    return !places.isEmpty();
  }

  Place reserve() {
    ahead++;
    Place place = new Place();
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
    ahead--;
    chunk.release();
  }

  /** Ends the fetch. Chunks that the reader can already see stay there for it. */
  void end(Outcome last) {
    outcomes.add(last);
    while (!places.isEmpty()) {
      Chunk early = places.remove().chunk;
      if (early != null) {
        early.release();
      }
    }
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
