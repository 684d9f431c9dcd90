package io.millrace.tools.path;

import io.millrace.fetch.Appetite;
import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.fetch.Pace;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads tasks through one of Millrace's transports. */
public abstract class TransportReader implements DataPath.Reader {
  private final String path;
  private final Transport millrace;
  private final List<String> peers;

  protected TransportReader(String path, Transport millrace, List<String> peers) {
    this.path = path;
    this.millrace = millrace;
    this.peers = peers;
  }

  @Override
  public void connect() throws IOException, InterruptedException {
    Task nothing = new Task(List.of(), 0, List.of());
    fetch(nothing, new Verifier(nothing));
  }

  @Override
  public void fetch(Task task, Verifier verifier) throws IOException, InterruptedException {
    List<Fetch> fetches = new ArrayList<>();
    try {
      for (int peer = 0; peer < peers.size(); peer++) {
        List<BlockId> blocks = task.share(peer, peers.size()).blocks();
        long bytes = (long) blocks.size() * task.blockBytes();
        // As Spark's reader does, or a later peer would fill the pool before its turn.
        Pace pace = peer == 0 ? Pace.FULL : Pace.PREFETCH;
        fetches.add(millrace.fetch(peers.get(peer), blocks, new Appetite(pace, bytes)));
      }
      for (int peer = 0; peer < peers.size(); peer++) {
        drain(fetches.get(peer), task.share(peer, peers.size()).start(), verifier);
      }
    } finally {
      fetches.forEach(Fetch::close);
    }
  }

  @Override
  public void close() {
    millrace.close();
  }

  private void drain(Fetch fetch, int start, Verifier verifier)
      throws IOException, InterruptedException {
    Outcome outcome = fetch.await(DataPath.PATIENCE);
    while (outcome instanceof Chunk chunk) {
      ByteBuffer bytes = chunk.bytes();
      for (int i = 0; i < chunk.sliceCount(); i++) {
        Chunk.Slice slice = chunk.slice(i);
        verifier.accept(start + slice.block(), bytes.limit(bytes.position() + slice.length()));
      }
      outcome = fetch.await(DataPath.PATIENCE);
    }
    if (outcome instanceof Outcome.Failed failed) {
      throw new FetchFailure(failed);
    }
    if (!(outcome instanceof Outcome.Done)) {
      throw new IOException("A fetch over %s stands still: %s".formatted(path, millrace.state()));
    }
  }
}
