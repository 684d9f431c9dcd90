package io.millrace.tools.path;

import io.millrace.wire.BlockId;
import java.io.IOException;
import java.util.List;

/**
 * What one reduce task reads: one partition of many map outputs.
 *
 * @param checksums the CRC32C of each block
 */
public record Task(List<BlockId> blocks, int blockBytes, List<Integer> checksums) {

  /** The task's blocks from {@code start} on that one peer serves. */
  public record Share(int start, List<BlockId> blocks) {}

  public long bytes() {
    return (long) blocks.size() * blockBytes;
  }

  /** The peers have equal parts of the map outputs. */
  public Share share(int peer, int peers) {
    int start = blocks.size() * peer / peers;
    return new Share(start, blocks.subList(start, blocks.size() * (peer + 1) / peers));
  }

  /** A task for one of the blocks. */
  public Task only(int block) {
    return new Task(List.of(blocks.get(block)), blockBytes, List.of(checksums.get(block)));
  }

  /**
   * Fetches the blocks and verifies them.
   *
   * @return the {@link System#nanoTime} at which the first byte was delivered
   */
  public long run(DataPath.Reader reader) throws IOException, InterruptedException {
    Verifier verifier = new Verifier(this);
    reader.fetch(this, verifier);
    verifier.finish();
    return verifier.firstByteAt();
  }
}
