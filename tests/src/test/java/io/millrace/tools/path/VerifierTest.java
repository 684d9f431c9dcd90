package io.millrace.tools.path;

import static org.assertj.core.api.Assertions.assertThatIOException;

import io.millrace.serve.ShuffleFiles.Locator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifierTest {
  private static final int SIZE = 100;
  private static final int PIECE = 33;

  /** The second partition's blocks, as they lie in the files. */
  private final byte[][] blocks = new byte[3][];

  private Task task;

  @BeforeEach
  void write(@TempDir Path directory) throws IOException {
    task = Shuffle.write(directory, 7, new Shape(SIZE, blocks.length, 2)).task(1);
    for (int map = 0; map < blocks.length; map++) {
      byte[] file = Files.readAllBytes(Locator.in(directory).dataFile(7, map));
      blocks[map] = Arrays.copyOfRange(file, SIZE, 2 * SIZE);
    }
  }

  @Test
  void acceptsTheRightBlocksInAnyOrderAndInPieces() throws IOException {
    verify(2, 0, 1);
  }

  @Test
  void catchesOneWrongBitInAnyByteOfAnyBlock() {
    for (int block = 0; block < blocks.length; block++) {
      for (int at = 0; at < SIZE; at++) {
        blocks[block][at] ^= 1;
        assertComplaint("7_%d_1 has a wrong byte.".formatted(block), 0, 1, 2);
        blocks[block][at] ^= 1;
      }
    }
  }

  @Test
  void catchesABlockThatIsMissingRepeatedShortOrAnothers() {
    assertComplaint("7_2_1 never arrived.", 0, 1);
    assertComplaint("7_0_1 arrived twice.", 0, 1, 2, 0);
    blocks[2] = Arrays.copyOf(blocks[2], SIZE - 1);
    assertComplaint("7_2_1 has 99 bytes, not 100.", 0, 1, 2);
    blocks[0] = blocks[1];
    assertComplaint("7_0_1 has a wrong byte.", 0, 1, 2);
  }

  private void assertComplaint(String complaint, int... order) {
    assertThatIOException().isThrownBy(() -> verify(order)).withMessageEndingWith(complaint);
  }

  private void verify(int... order) throws IOException {
    Verifier verifier = new Verifier(task);
    for (int block : order) {
      byte[] bytes = blocks[block];
      for (int at = 0; at < bytes.length; at += PIECE) {
        verifier.accept(block, ByteBuffer.wrap(bytes, at, Math.min(PIECE, bytes.length - at)));
      }
    }
    verifier.finish();
  }
}
