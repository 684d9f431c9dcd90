package io.millrace.serve;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.metrics.Counter;
import io.millrace.testing.Loopback;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A data file whose offsets fit no int, signed or not. It is sparse between its blocks. */
@Tag(Loopback.UCX)
class LargeFileTest {
  private static final int SHUFFLE = 1;
  private static final long[] MARKS = {1L << 31, 1L << 32};
  private static final int BLOCKS_AT_A_MARK = 7;

  @TempDir Path directory;

  /** Small blocks are read ahead, and large ones take several windows. */
  @ParameterizedTest
  @ValueSource(ints = {1000, 3_000_000})
  void servesBlocksBeforeAcrossAndAfterTwoAndFourGibibytes(int length) throws Exception {
    ShuffleFiles.Locator locator = ShuffleFiles.Locator.in(directory);
    List<BlockId> blocks = write(locator, length);
    Directory peers = StaticDirectory.of(List.of());
    try (ShuffleFiles files = new ShuffleFiles(locator, Loopback.settings());
        Transport server = Loopback.peer("server", peers).serve(files).start();
        Transport reader = Loopback.peer("reader", peers).start()) {
      Verifier.fetchAll(reader, "server", blocks);
      for (BlockId alone : blocks) {
        Verifier.fetchAll(reader, "server", List.of(alone));
      }

      assertThat(reader.metrics().get(Counter.RENDEZVOUS_BYTES_RECEIVED))
          .isEqualTo(2L * blocks.size() * length);
      assertThat(
              files.describe(new BlockId(SHUFFLE, length, 0, 2 * (BLOCKS_AT_A_MARK + 1))).length())
          .isEqualTo(Files.size(locator.dataFile(SHUFFLE, length)))
          .isGreaterThan(1L << 32);
      Loopback.awaitFullPool(server);
      Loopback.awaitFullPool(reader);
    }
  }

  /** Each run of blocks has a mark in its middle, and follows a partition that is a hole. */
  private static List<BlockId> write(ShuffleFiles.Locator locator, int length) throws IOException {
    List<BlockId> blocks = new ArrayList<>();
    ByteBuffer index =
        ByteBuffer.allocate((MARKS.length * (BLOCKS_AT_A_MARK + 1) + 1) * Long.BYTES);
    index.putLong(0);
    int partition = 0;
    try (FileChannel data =
        FileChannel.open(locator.dataFile(SHUFFLE, length), CREATE_NEW, WRITE)) {
      for (long mark : MARKS) {
        index.putLong(data.position(mark - (long) BLOCKS_AT_A_MARK * length / 2).position());
        partition++;
        for (int i = 0; i < BLOCKS_AT_A_MARK; i++) {
          BlockId block = BlockId.of(SHUFFLE, length, partition++);
          ByteBuffer bytes = ByteBuffer.allocate(length);
          PatternBlocks.fill(block, 0, bytes);
          assertThat(data.write(bytes.flip())).isEqualTo(length);
          index.putLong(data.position());
          blocks.add(block);
        }
      }
    }
    Files.write(locator.indexFile(SHUFFLE, length), index.array());
    return blocks;
  }
}
