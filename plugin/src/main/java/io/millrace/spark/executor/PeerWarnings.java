package io.millrace.spark.executor;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.fetch.Outcome;
import io.millrace.log.Loggers;
import io.millrace.wire.Cause;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.storage.BlockManagerId;
import org.slf4j.Logger;

/** Says why a peer's blocks take Netty: once for each cause, until UCX works with it again. */
public final class PeerWarnings {
  private static final Logger LOG = Loggers.of(PeerWarnings.class);
  private static final int PEERS_KEPT = 10_000;

  private final Cache<String, Set<Cause>> said =
      Caffeine.newBuilder().maximumSize(PEERS_KEPT).build();

  public void fellBack(BlockManagerId peer, Outcome.Failed failure, int blocks) {
    if (!said.get(peer.executorId(), unused -> ConcurrentHashMap.newKeySet())
        .add(failure.cause())) {
      return;
    }
    String text = "Fetching {} blocks of executor {} over Netty. {}";
    if (failure.cause() == Cause.PEER_WITHOUT_UCX) {
      // That executor and the driver have given the warning.
      LOG.info(text, blocks, peer.executorId(), failure.message());
    } else {
      LOG.warn(text, blocks, peer.executorId(), failure.message());
    }
  }

  public void worksAgain(BlockManagerId peer) {
    said.invalidate(peer.executorId());
  }
}
