package io.millrace.testing;

import io.millrace.serve.BlockStore;
import io.millrace.serve.ShuffleFiles;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A fetch's blocks, in a form that fits a command. Shuffle 0 is {@link PatternBlocks}; any other
 * holds the same bytes, in the files that {@link #write} makes.
 */
public record Blocks(int shuffle, int count, int length) {
  /** Enough to span several windows. */
  public static final Blocks FEW = new Blocks(0, 12, 300_000);

  /** Enough to fill all windows in flight many times. */
  public static final Blocks MANY = new Blocks(0, 100, 300_000);

  static Blocks parse(String text) {
    int[] numbers = Stream.of(text.split(",", -1)).mapToInt(Integer::parseInt).toArray();
    return new Blocks(numbers[0], numbers[1], numbers[2]);
  }

  /** Serves shuffle 0 from the pattern, and the others from the files. */
  static BlockStore store(ShuffleFiles files) {
    BlockStore pattern = new PatternBlocks();
    return new BlockStore() {
      @Override
      public Extent describe(BlockId block) throws IOException {
        return (block.shuffleId() == 0 ? pattern : files).describe(block);
      }

      @Override
      public void read(SliceRequest slice, ByteBuffer target) throws IOException {
        (slice.block().shuffleId() == 0 ? pattern : files).read(slice, target);
      }
    };
  }

  public List<BlockId> ids() {
    return IntStream.range(0, count).mapToObj(i -> BlockId.of(shuffle, length, i)).toList();
  }

  /** Writes the blocks as one map output, in Spark's format. */
  public void write(ShuffleFiles.Locator files) throws IOException {
    try (OutputStream data = Files.newOutputStream(files.dataFile(shuffle, length));
        DataOutputStream index =
            new DataOutputStream(Files.newOutputStream(files.indexFile(shuffle, length)))) {
      byte[] bytes = new byte[length];
      index.writeLong(0);
      for (BlockId block : ids()) {
        PatternBlocks.fill(block, 0, ByteBuffer.wrap(bytes));
        data.write(bytes);
        index.writeLong((long) block.endReduce() * length);
      }
    }
  }

  @Override
  public String toString() {
    return shuffle + "," + count + "," + length;
  }
}
