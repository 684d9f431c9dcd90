package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.testing.Blocks;
import io.millrace.testing.Loopback;
import io.millrace.testing.Verifier;
import io.millrace.transport.Transport;
import io.millrace.wire.Cause;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file goes away in the middle of a fetch. Every byte that arrives is checked. */
@Tag(Loopback.UCX)
class VanishingFilesTest {
  /** More than all the windows in flight. */
  private static final int FILE_BYTES = 48 << 20;

  private interface Fault {
    void strike(ShuffleFiles files, Path data) throws IOException;
  }

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(ints = {1024, 4 << 20})
  void failsTheFetchIfTheFileIsCutInTheMiddleOfAPage(int blockBytes) throws Exception {
    Outcome end =
        fetchDespite(
            blockBytes,
            (files, data) -> {
              try (RandomAccessFile file = new RandomAccessFile(data.toFile(), "rw")) {
                file.setLength(FILE_BYTES - 100);
              }
            });

    assertThat(Verifier.failure(end).cause()).isEqualTo(Cause.BLOCK_UNREADABLE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1024, 4 << 20})
  void failsTheFetchIfTheFileIsEmptied(int blockBytes) throws Exception {
    Outcome end = fetchDespite(blockBytes, (files, data) -> Files.write(data, new byte[0]));

    assertThat(Verifier.failure(end).cause()).isEqualTo(Cause.BLOCK_UNREADABLE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1024, 4 << 20})
  void failsTheFetchIfTheFileIsDeleted(int blockBytes) throws Exception {
    Outcome end =
        fetchDespite(
            blockBytes,
            (files, data) -> {
              Files.delete(data);
              files.forgetShuffle(1);
            });

    assertThat(Verifier.failure(end).cause()).isIn(Cause.BLOCK_MISSING, Cause.BLOCK_UNREADABLE);
  }

  /** Strikes after the first chunk, and then checks that the server still serves. */
  private Outcome fetchDespite(int blockBytes, Fault fault) throws Exception {
    ShuffleFiles.Locator locator = ShuffleFiles.Locator.in(directory);
    Blocks doomed = new Blocks(1, FILE_BYTES / blockBytes, blockBytes);
    Blocks intact = new Blocks(2, 2, blockBytes);
    doomed.write(locator);
    intact.write(locator);
    Directory peers = StaticDirectory.of(List.of());
    try (ShuffleFiles files = new ShuffleFiles(locator, Loopback.settings());
        Transport server = Loopback.peer("server", peers).serve(files).start();
        Transport reader = Loopback.peer("reader", peers).start();
        Fetch fetch = reader.fetch("server", doomed.ids())) {
      Verifier verifier = new Verifier(doomed.ids());
      assertThat(verifier.step(fetch)).isInstanceOf(Chunk.class);

      fault.strike(files, locator.dataFile(doomed.shuffle(), blockBytes));
      Outcome end = verifier.drain(fetch);

      Verifier.fetchAll(reader, "server", intact.ids());
      Loopback.awaitFullPool(server);
      Loopback.awaitFullPool(reader);
      return end;
    }
  }
}
