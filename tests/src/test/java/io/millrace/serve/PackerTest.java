package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.Part;
import io.millrace.config.Settings;
import io.millrace.testing.Blocks;
import io.millrace.testing.PatternBlocks;
import io.millrace.wire.BlockId;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.Mockito;

class PackerTest {
  private static final Blocks FILE = new Blocks(1, 2, 200_000);

  private final ByteBuffer window = ByteBuffer.allocate(1 << 20);

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 5"})
  void slicesComeOutInOrderWhetherOrNotTheyArePacked(boolean sendsFiles, int partCount) {
    int large = Limits.FILE_SLICE_BYTES;
    List<SliceRequest> slices =
        IntStream.of(large, 10, 0, 700, large + 1, large + 2, 5)
            .mapToObj(length -> new SliceRequest(PatternBlocks.block(length, 0), 0, 0, length))
            .toList();

    List<Part> parts =
        partsOf(
            new Packer(new PatternBlocks())
                .fill(new Message.TransferRequest(slices), window, sendsFiles));

    ByteBuffer actual = ByteBuffer.allocate(1 << 20);
    parts.forEach(part -> actual.put(((Part.InMemory) part).bytes()));
    ByteBuffer expected = ByteBuffer.allocate(1 << 20);
    for (SliceRequest slice : slices) {
      PatternBlocks.fill(slice.block(), 0, expected.limit(expected.position() + slice.length()));
    }
    assertThat(actual.flip()).isEqualTo(expected.flip());
    assertThat(parts).hasSize(partCount);
  }

  @Test
  void aRefusedRequestNamesItsSliceAndLetsGoOfThoseBefore(@TempDir Path directory)
      throws IOException {
    FILE.write(ShuffleFiles.Locator.in(directory));
    try (ShuffleFiles real =
        new ShuffleFiles(ShuffleFiles.Locator.in(directory), Settings.defaults())) {
      BlockId block = FILE.ids().get(0);
      SliceRequest whole = new SliceRequest(block, real.describe(block).version(), 0, 200_000);
      SliceRequest tooLong = new SliceRequest(block, whole.version(), 0, 200_001);
      Part.InFile opened = real.open(whole);
      ShuffleFiles files = Mockito.spy(real);
      Mockito.doReturn(opened).when(files).open(whole);

      Packer.Result result =
          new Packer(files)
              .fill(new Message.TransferRequest(List.of(whole, tooLong)), window, true);

      assertThat(((Packer.Refused) result).failure().position()).isEqualTo(1);
      assertThat(opened.file().isOpen()).isFalse();
    }
  }

  private static List<Part> partsOf(Packer.Result result) {
    return ((Packer.Filled) result).packed().parts();
  }
}
