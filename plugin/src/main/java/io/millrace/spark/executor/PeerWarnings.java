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

/** Says why a peer's blocks take another path: once for each cause. */
public final class PeerWarnings {
  private static final Logger LOG = Loggers.of(PeerWarnings.class);
  private static final String FELL_BACK = "by Spark's fetcher";
  private static final int PEERS_KEPT = 10_000;

  private final Cache<String, Set<Said>> said =
      Caffeine.newBuilder().maximumSize(PEERS_KEPT).build();

  private record Said(Cause cause, String path) {}

  public void fellBack(BlockManagerId peer, Outcome.Failed failure, int blocks) {
    say(peer, failure, blocks + " blocks", FELL_BACK);
  }

  public void changedCarrier(BlockManagerId peer, Outcome.Failed failure) {
    say(peer, failure, "blocks", "over the Netty carrier");
  }

  private void say(BlockManagerId peer, Outcome.Failed failure, String blocks, String path) {
    if (!said.get(peer.executorId(), unused -> ConcurrentHashMap.newKeySet())
        .add(new Said(failure.cause(), path))) {
      return;
    }
    String text = "Fetching {} of executor {} {}. {}";
    if (failure.cause() == Cause.PEER_WITHOUT_UCX) {
      // That executor and the driver have given the warning.
      LOG.info(text, blocks, peer.executorId(), path, failure.message());
    } else {
      LOG.warn(text, blocks, peer.executorId(), path, failure.message());
    }
  }

  /** A fetch may go well on the Netty carrier too, so a change of carrier stays said. */
  public void worksAgain(BlockManagerId peer) {
    Set<Said> old = said.getIfPresent(peer.executorId());
    if (old != null) {
      old.removeIf(each -> each.path().equals(FELL_BACK));
    }
  }
}
