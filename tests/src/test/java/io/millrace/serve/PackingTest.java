package io.millrace.serve;

import static io.millrace.wire.Limits.FILE_SLICE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.rpc.Part;
import io.millrace.testing.PatternBlocks;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackingTest {
  private static final byte[] LEAD = {1, 2, 3};
  private static final List<SliceRequest> SLICES =
      IntStream.of(FILE_SLICE_BYTES, 10, 0, 700, FILE_SLICE_BYTES + 1, FILE_SLICE_BYTES + 2, 5)
          .mapToObj(length -> new SliceRequest(PatternBlocks.block(length, 0), 0, 0, length))
          .toList();

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 6"})
  void slicesThatAreAddedBackwardsComeOutInOrderBehindTheLead(boolean sendsFiles, int partCount)
      throws IOException {
    Packing packing =
        new Packing(
            new PatternBlocks(), SLICES, ByteBuffer.allocate(1 << 20).put(LEAD), sendsFiles);
    for (int i = SLICES.size() - 1; i >= 0; i--) {
      packing.add(i);
    }

    List<Part> parts = packing.parts();
    ByteBuffer actual = ByteBuffer.allocate(1 << 20);
    parts.forEach(part -> actual.put(((Part.InMemory) part).bytes()));
    ByteBuffer expected = ByteBuffer.allocate(1 << 20).put(LEAD);
    for (SliceRequest slice : SLICES) {
      PatternBlocks.fill(slice.block(), 0, expected.limit(expected.position() + slice.length()));
    }
    assertThat(actual.flip()).isEqualTo(expected.flip());
    assertThat(parts).hasSize(partCount);
  }
}
