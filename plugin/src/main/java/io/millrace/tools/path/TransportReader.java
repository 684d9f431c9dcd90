package io.millrace.tools.path;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads tasks through one of Millrace's transports. */
record TransportReader(TransportPath path, TransportPath.Peer self, List<String> peers)
    implements DataPath.Reader {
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
        // As Spark's reader does, or a later peer would take the memory before its turn.
        fetches.add(self.transport().prefetch(peers.get(peer), blocks, bytes, Long.MAX_VALUE));
        fetches.get(0).readAhead();
      }
      for (int peer = 0; peer < peers.size(); peer++) {
        drain(fetches.get(peer), task.share(peer, peers.size()).start(), verifier);
      }
    } finally {
      fetches.forEach(Fetch::close);
    }
  }

  @Override
  public String transport() throws IOException {
    return path.transportOf(self.transport());
  }

  @Override
  public void close() {
    self.close();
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
      throw new IOException(
          "A fetch over %s stands still: %s".formatted(path.name(), self.transport().state()));
    }
  }
}
