package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.config.Settings;
import io.millrace.rpc.Part;
import io.millrace.testing.Blocks;
import io.millrace.wire.BlockId;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which requests the serving loop answers itself, and that none leaves a file open. */
class PackerTest {
  private static final Blocks OPEN = new Blocks(1, 2, 200_000);
  private static final Blocks CLOSED = new Blocks(1, 2, 200_001);
  private static final Crew ALONE = new Crew(Runnable::run, 0, () -> 0);

  private final ByteBuffer window = ByteBuffer.allocate(1 << 20);
  private long now;
  private long nanosForARead;
  private ShuffleFiles files;
  private Packer packer;
  private Part.InFile sent;

  @BeforeEach
  void sendOneSlice(@TempDir Path directory) throws IOException {
    ShuffleFiles.Locator locator = ShuffleFiles.Locator.in(directory);
    OPEN.write(locator);
    CLOSED.write(locator);
    files = new ShuffleFiles(locator, Settings.defaults(), () -> 0);
    packer = new Packer(files, new PageCache(() -> now += nanosForARead), ALONE);
    sent =
        (Part.InFile) partsOf(packer.fill(request(slice(OPEN, 0, 200_000)), window, true)).get(0);
  }

  @AfterEach
  void noPartIsLeftHoldingTheFile() {
    files.close();
    assertThat(sent.file().isOpen()).isFalse();
  }

  @Test
  void largeSlicesOfOpenFilesLeaveAtOnceAndSoDoesASmallEnd() throws IOException {
    Message.Request request = request(slice(OPEN, 0, 200_000), slice(OPEN, 1, 10));

    assertThat(partsOf(packer.fillAtOnce(request, window, true)))
        .extracting("file", "offset", "length")
        .containsExactly(tuple(sent.file(), 0L, 200_000), tuple(sent.file(), 200_000L, 10));
    assertThat(packer.fillAtOnce(request, window, false)).isNull();
  }

  @Test
  void smallSlicesAndFilesThatAreNotOpenAreLeftToTheReadingThreads() throws IOException {
    SliceRequest large = slice(OPEN, 0, 200_000);
    SliceRequest small = slice(OPEN, 1, 1000);

    assertThat(packer.fillAtOnce(request(small), window, true)).isNull();
    assertThat(packer.fillAtOnce(request(large, small, small, small), window, true)).isNull();
    assertThat(packer.fillAtOnce(request(large, slice(CLOSED, 0, 200_000)), window, true)).isNull();
  }

  @Test
  void soIsEverySliceWhileTheDiskIsInUse() throws IOException {
    Message.Request request = request(slice(OPEN, 0, 200_000));
    nanosForARead = 200_000;
    partsOf(packer.fill(request, window, true));

    assertThat(packer.fillAtOnce(request, window, true)).isNull();
  }

  @Test
  void andEachEighthRequestSoThatTheDiskIsNoticed() throws IOException {
    Message.Request request = request(slice(OPEN, 0, 200_000));
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 7; i++) {
        assertThat(partsOf(packer.fillAtOnce(request, window, true))).hasSize(1);
      }
      assertThat(packer.fillAtOnce(request, window, true)).isNull();
      partsOf(packer.fill(request, window, true));
    }
  }

  @Test
  void aRefusedRequestNamesItsSliceAndLetsGoOfThoseBefore() throws IOException {
    Message.Request request = request(slice(OPEN, 0, 200_000), slice(OPEN, 1, 200_001));

    Packer.Refused refused = (Packer.Refused) packer.fill(request, window, true);

    assertThat(refused.failure().position()).isEqualTo(1);
  }

  @Test
  void andOfThoseThatHelpersLent() throws IOException {
    SliceRequest[] slices = new SliceRequest[10 * Crew.BATCH];
    Arrays.fill(slices, slice(OPEN, 0, Limits.FILE_SLICE_BYTES));
    slices[5 * Crew.BATCH] = slice(OPEN, 1, 200_001);
    Executor helpsAtOnce = help -> CompletableFuture.runAsync(help).join();
    Crew crew = new Crew(helpsAtOnce, 1, () -> now += Crew.WORTH_A_HELPER);

    Packer.Result result =
        new Packer(files, new PageCache(() -> 0), crew).fill(request(slices), window, true);

    assertThat(((Packer.Refused) result).failure().position()).isEqualTo(5 * Crew.BATCH);
  }

  @Test
  void soDoesAReplyThatRunsOutOfMemoryAtItsEnd() throws IOException {
    Message.Request request = request(slice(OPEN, 0, 200_000));
    PageCache broken =
        new PageCache(
            () -> {
              throw new OutOfMemoryError();
            });

    assertThatThrownBy(() -> new Packer(files, broken, ALONE).fill(request, window, true))
        .isInstanceOf(OutOfMemoryError.class);
  }

  private SliceRequest slice(Blocks blocks, int index, int length) throws IOException {
    BlockId block = blocks.ids().get(index);
    return new SliceRequest(block, files.describe(block).version(), 0, length);
  }

  private static Message.Request request(SliceRequest... slices) {
    return new Message.TransferRequest(List.of(slices));
  }

  private static List<Part> partsOf(Packer.Result result) {
    List<Part> parts = ((Packer.Filled) result).packed().parts();
    parts.forEach(Part::discard);
    return parts;
  }
}
