package io.millrace.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.memory.BufferKind;
import io.millrace.serve.BlockStore;
import io.millrace.testing.Loopback;
import io.millrace.wire.BlockId;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BufferKindTest {

  @Test
  void refusesDeviceBuffersAndNamesTheWayAround() {
    assertThatThrownBy(() -> Transport.builder("a").buffers(BufferKind.DEVICE))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContainingAll("no device buffers", "BufferKind.HOST");
  }

  @Test
  void fetchesIntoHostBuffers() throws Exception {
    BlockId block = BlockId.of(0, 0, 0);
    byte[] bytes = {1, 2, 3};
    Directory peers = StaticDirectory.of(List.of());
    try (Transport a =
            Loopback.peer("a", peers).serve(BlockStore.of(Map.of(block, bytes))).start();
        Transport b = Loopback.peer("b", peers).buffers(BufferKind.HOST).start();
        Fetch fetch = b.fetch("a", List.of(block))) {
      ByteBuffer fetched = ((Chunk) fetch.await(Duration.ofMinutes(1))).bytes();

      assertThat(fetched).isEqualTo(ByteBuffer.wrap(bytes));
      assertThat(b.transports()).containsExactly("tcp/lo");
    }
  }
}
