package io.millrace.tools.path;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.zip.CRC32C;

/**
 * Checks that a task gets each of its blocks once, with the right bytes. Blocks may come in any
 * order and in any number of pieces, but one after another.
 */
public final class Verifier {
  private static final int NONE = -1;

  private final Task task;
  private final CRC32C checksum = new CRC32C();
  private final BitSet begun = new BitSet();
  private int current = NONE;
  private long received;
  private long firstByteAt;

  public Verifier(Task task) {
    this.task = task;
  }

  /** Consumes the next piece of a block, which is named by its position in the task. */
  public void accept(int block, ByteBuffer piece) throws IOException {
    if (block != current) {
      begin(block);
    }
    received += piece.remaining();
    checksum.update(piece);
  }

  /** Call this after the last piece. */
  public void finish() throws IOException {
    endBlock();
    int missing = begun.nextClearBit(0);
    if (missing < task.blocks().size()) {
      throw wrong(missing, "never arrived");
    }
  }

  long firstByteAt() {
    return firstByteAt;
  }

  private void begin(int block) throws IOException {
    if (current == NONE) {
      firstByteAt = System.nanoTime();
    }
    endBlock();
    if (begun.get(block)) {
      throw wrong(block, "arrived twice");
    }
    begun.set(block);
    current = block;
    received = 0;
    checksum.reset();
  }

  private void endBlock() throws IOException {
    if (current == NONE) {
      return;
    }
    if (received != task.blockBytes()) {
      throw wrong(current, "has %d bytes, not %d".formatted(received, task.blockBytes()));
    }
    if ((int) checksum.getValue() != task.checksums().get(current)) {
      throw wrong(current, "has a wrong byte");
    }
  }

  private IOException wrong(int block, String how) {
    return new IOException("Block %s %s.".formatted(task.blocks().get(block), how));
  }
}
