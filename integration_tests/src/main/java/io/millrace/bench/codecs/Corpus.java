package io.millrace.bench.codecs;

import io.millrace.bench.capture.CapturedMap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A capture's blocks in memory. Empty ones are left out, since no codec ever sees them. */
record Corpus(List<Block> blocks) {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Block(int fields, byte[] rows) {}

  static Corpus read(Path directory) throws IOException {
    List<Block> blocks = new ArrayList<>();
    for (CapturedMap map : CapturedMap.readAll(directory)) {
      map.blocks().stream()
          .filter(rows -> rows.length > 0)
          .forEach(rows -> blocks.add(new Block(map.fields(), rows)));
    }
    return new Corpus(blocks);
  }

  long bytes() {
    return blocks.stream().mapToLong(block -> block.rows().length).sum();
  }

  /** Room for any block, stored or not. */
  byte[] newBuffer() {
    int longest = blocks.stream().mapToInt(block -> block.rows().length).max().orElse(0);
    return new byte[Math.toIntExact(2L * longest + (64 << 10))];
  }

  /** Encodes every block, and checks that it comes back. */
  List<byte[]> store(BlockCodec codec) throws IOException {
    byte[] buffer = newBuffer();
    List<byte[]> all = new ArrayList<>();
    for (Block block : blocks) {
      byte[] rows = block.rows();
      byte[] stored = Arrays.copyOf(buffer, codec.encode(block.fields(), rows, buffer));
      Arrays.fill(buffer, 0, rows.length, (byte) 0x55);
      if (!Arrays.equals(rows, 0, rows.length, buffer, 0, codec.decode(stored, buffer))) {
        throw new IOException(
            "%s changed block %d.".formatted(codec.getClass().getSimpleName(), all.size()));
      }
      all.add(stored);
    }
    return all;
  }
}
