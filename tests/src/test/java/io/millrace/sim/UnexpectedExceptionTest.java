package io.millrace.sim;

import static io.millrace.testing.PatternBlocks.blocks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doNothing;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.spy;

import io.millrace.fetch.Outcome;
import io.millrace.serve.BlockStore;
import io.millrace.testing.LogWatcher;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.SimPeer;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.MessageType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever throws, the request fails at once, and the next one works. */
class UnexpectedExceptionTest {
  private static final List<BlockId> BLOCKS = blocks(3, PeerSpec.WINDOW);

  private final Cluster cluster = new Cluster(5);
  private final BlockStore store = spy(new PatternBlocks());
  private final SimPeer reader = cluster.start("reader");

  @BeforeEach
  void startServer() {
    cluster.start("server", spec -> spec.store = store);
  }

  @AfterEach
  void nothingWaitedAndTheNextFetchWorks() {
    assertThat(cluster.world.elapsed()).isLessThan(Duration.ofSeconds(1));
    cluster.world.run(Duration.ofSeconds(1));
    assertThat(cluster.finish(reader.read("server", BLOCKS))).isEqualTo(new Outcome.Done());
    cluster.assertSettled();
  }

  @Test
  void aStoreThatThrowsWhileLookingUp() throws IOException {
    doThrow(new IllegalStateException("planted"))
        .doCallRealMethod()
        .when(store)
        .describe(BLOCKS.get(1));

    assertThat(fetch()).extracting("cause", "block").containsExactly(Cause.BLOCK_UNREADABLE, 1);
  }

  @Test
  void aStoreThatThrowsWhileReading() throws IOException {
    doThrow(new OutOfMemoryError("planted")).doCallRealMethod().when(store).read(any(), any());

    assertThat(fetch().message()).contains("unreadable", "planted");
  }

  @Test
  void aStoreThatLeavesTheWindowAsItWas() throws IOException {
    doNothing().doCallRealMethod().when(store).read(any(), any());

    assertThat(fetch().message()).contains("did not fill");
  }

  @ParameterizedTest
  @EnumSource(names = {"HELLO", "WELCOME", "METADATA_REQUEST", "TRANSFER_REQUEST", "DATA"})
  void aLoopThatMeetsAnExceptionWhileSending(MessageType type) {
    AtomicBoolean armed = new AtomicBoolean(true);
    cluster.network.setTap(
        (header, body) -> {
          if (header.is(type) && armed.getAndSet(false)) {
            throw new IllegalStateException("planted");
          }
          return true;
        });

    assertThat(fetch().cause()).isEqualTo(Cause.INTERNAL_ERROR);
    assertThat(LogWatcher.take("ERROR")).hasSize(1);
  }

  private Outcome.Failed fetch() {
    return Verifier.failure(cluster.finish(reader.read("server", BLOCKS)));
  }
}
