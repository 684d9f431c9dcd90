package io.millrace.carrier.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.Part;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.network.protocol.StreamChunkId;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A count of open files cannot show a part that was not let go, since a collection closes it. */
class NettyResponderTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachPartsFileIsClosed(boolean connected) throws IOException {
    List<Boolean> outcomes = new ArrayList<>();
    EmbeddedChannel channel = new EmbeddedChannel();
    if (!connected) {
      channel.finishAndReleaseAll();
    }
    Path path = Files.write(directory.resolve("a"), new byte[8]);
    try (FileChannel first = FileChannel.open(path);
        FileChannel second = FileChannel.open(path)) {
      List<Part> parts =
          List.of(
              new Part.InFile(first, 0, 4),
              new Part.InMemory(ByteBuffer.allocate(1)),
              new Part.InFile(second, 4, 4));

      new NettyResponder(channel, new StreamChunkId(1, 0)).respond(parts, outcomes::add);
      channel.runPendingTasks();
      channel.finishAndReleaseAll();

      assertThat(outcomes).containsExactly(connected);
      assertThat(List.of(first, second)).noneMatch(FileChannel::isOpen);
    }
  }
}
