package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.millrace.rpc.Part;
import io.millrace.testing.ThreadIo;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;

class PageCacheTest {
  private static final int PART_BYTES = 1 << 20;
  private static final long SLOW = 200_000;
  private static final long QUICK = 1000;

  @TempDir Path directory;
  private final FileChannel shared = Mockito.mock(FileChannel.class);
  private Path first;
  private Path second;
  private long now;
  private long nanosForARead = QUICK;
  private final PageCache cache = new PageCache(() -> now += nanosForARead);

  @BeforeEach
  void write() throws IOException {
    first = Files.write(directory.resolve("first"), new byte[3 * PART_BYTES]);
    second = Files.copy(first, directory.resolve("second"));
  }

  @Test
  void loadsPartsOnlyForAWhileAfterAReadHasWaited() throws IOException {
    assertThat(partsLoaded()).isZero();

    nanosForARead = SLOW;
    assertThat(partsLoaded()).isEqualTo(2);

    nanosForARead = QUICK;
    long later = 0;
    for (int i = 0; i < 100; i++) {
      later += partsLoaded();
    }
    assertThat(later).isEqualTo(2 * 31);
  }

  @Test
  void loadsAPartFromItsOffsetAndForItsLength() throws IOException {
    nanosForARead = SLOW;
    partsLoaded(); // Loading classes is reading too.

    assertThat(bytesLoaded(partOf(first, 90_000))).isCloseTo(PART_BYTES, within(500L));
    // The end of the file shows where the load began.
    assertThat(bytesLoaded(partOf(first, Files.size(first) - 60_000)))
        .isCloseTo(60_000, within(500L));
  }

  @Test
  void onlyProbesTheFileThatStaysOpen() throws IOException {
    nanosForARead = SLOW;

    assertThat(partsLoaded()).isEqualTo(2);

    Mockito.verify(shared).read(Mockito.any(), Mockito.eq(100L));
    Mockito.verifyNoMoreInteractions(shared);
  }

  @Test
  void aDeletedFileDoesNotKeepTheOthersFromLoading() throws IOException {
    nanosForARead = SLOW;
    Files.delete(first);

    assertThat(partsLoaded()).isOne();
  }

  private long partsLoaded() throws IOException {
    return bytesLoaded(partOf(first, 100), partOf(second, 2L * PART_BYTES)) / PART_BYTES;
  }

  private long bytesLoaded(Part... reply) throws IOException {
    long before = ThreadIo.bytesRead();
    cache.load(List.of(reply));
    return ThreadIo.bytesRead() - before;
  }

  private Part partOf(Path path, long offset) {
    return new Part.InFile(path, shared, offset, PART_BYTES, () -> {});
  }
}
