package io.millrace.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.carrier.Part;
import io.millrace.config.Settings;
import io.millrace.testing.ThreadIo;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

class ShuffleFilesTest {
  private static final BlockId SECOND = BlockId.of(0, 0, 1);

  @TempDir Path directory;
  private final AtomicLong now = new AtomicLong();
  private ShuffleFiles.Locator locator;
  private ShuffleFiles files;

  @BeforeEach
  void open() {
    locator = ShuffleFiles.Locator.in(directory);
    Settings small =
        Settings.of(
            Map.of(Settings.MAX_OPEN_FILES.key(), "8", Settings.INDEX_CACHE_SIZE.key(), "64k"));
    files = new ShuffleFiles(locator, small, now::get);
  }

  @AfterEach
  void close() throws IOException {
    files.close();
    assertThat(openFiles()).isZero();
  }

  @Test
  void readsBlocksRangesAndSlices() throws IOException {
    write(0, "ab", "cde", "", "f");

    assertThat(read(SECOND)).isEqualTo("cde");
    assertThat(read(BlockId.of(0, 0, 2))).isEmpty();
    assertThat(read(new BlockId(0, 0, 1, 4))).isEqualTo("cdef");
    assertThat(read(new SliceRequest(SECOND, files.describe(SECOND).version(), 1, 2)))
        .isEqualTo("de");
  }

  @Test
  void aSliceCannotReachPastItsBlock() throws IOException {
    write(0, "ab", "cde", "secret");

    assertThatThrownBy(() -> read(new SliceRequest(SECOND, files.describe(SECOND).version(), 1, 3)))
        .isInstanceOf(EOFException.class);
  }

  @Test
  void anAbsentMapPartitionOrDataFileIsMissing() throws IOException {
    write(0, "", "cde");
    Files.delete(locator.dataFile(0, 0));

    assertThat(files.describe(BlockId.of(0, 0, 0)).length()).isZero();
    for (BlockId absent :
        List.of(
            SECOND,
            BlockId.of(0, 1, 0),
            BlockId.of(0, 0, 2),
            BlockId.of(0, 0, Integer.MAX_VALUE - 1))) {
      assertThatThrownBy(() -> files.describe(absent)).isInstanceOf(NoSuchFileException.class);
    }
  }

  @Test
  void aFileThatIsCutShortIsDetectedWhetherOrNotItIsCached() throws IOException {
    write(0, "ab", "cde");
    assertThat(read(SECOND)).isEqualTo("cde");

    Files.writeString(locator.dataFile(0, 0), "abcd");

    assertThatThrownBy(() -> read(SECOND)).isInstanceOf(EOFException.class);
    files.forgetMap(0, 0);
    assertThatThrownBy(() -> files.describe(SECOND))
        .hasMessageContaining("has 4 bytes, and the block ends at 5");
  }

  @Test
  void smallBlocksThatAreReadInOrderComeFromMemoryUntilTheNextCheckIsDue() throws IOException {
    write(0, "ab", "cde", "fg");
    BlockId third = BlockId.of(0, 0, 2);
    read(BlockId.of(0, 0, 0));
    assertThat(files.resident(third)).isNull();

    read(SECOND);

    assertThat(files.resident(third))
        .isEqualTo(new BlockStore.Resident(files.describe(third).version(), UTF_8.encode("fg")));
    assertThat(files.resident(BlockId.of(0, 0, 3))).isNull();
    now.addAndGet(TimeUnit.SECONDS.toNanos(1));
    assertThat(files.resident(third)).isNull();
  }

  @Test
  void readingAheadNeverHidesTheEndOfAFileThatShrank() throws IOException {
    write(0, "ab", "cde", "fg");
    read(BlockId.of(0, 0, 0));
    Files.writeString(locator.dataFile(0, 0), "abcdef");

    assertThat(read(SECOND)).isEqualTo("cde");
    assertThatThrownBy(() -> read(BlockId.of(0, 0, 2))).isInstanceOf(EOFException.class);
  }

  @Test
  void anyOrderOfReadsGivesTheRightBytes() throws IOException {
    long seed = 7;
    Random random = new Random(seed);
    String[] partitions =
        IntStream.range(0, 500)
            .mapToObj(i -> (i + " ").repeat(random.nextInt(1 << random.nextInt(12))))
            .toArray(String[]::new);
    write(0, partitions);

    for (int i = 0, at = 0; i < 5000; i++) {
      at = Math.floorMod(at + random.nextInt(-2, 5), partitions.length);
      assertThat(read(BlockId.of(0, 0, at)))
          .as("read %d of seed %d", i, seed)
          .isEqualTo(partitions[at]);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, (1 << 24) + 1, Integer.MAX_VALUE})
  void servesAnyNumberOfPartitionsWithoutLoadingTheirIndex(int partitions) throws IOException {
    write(0, "abc");
    // A sparse file, in which all partitions but the last two are empty.
    try (RandomAccessFile index = new RandomAccessFile(locator.indexFile(0, 0).toFile(), "rw")) {
      index.setLength(0);
      index.seek((partitions - 1L) * Long.BYTES);
      index.writeLong(1);
      index.writeLong(3);
    }

    assertThat(read(SECOND)).isEmpty();
    assertThat(read(BlockId.of(0, 0, partitions - 1))).isEqualTo("bc");
    assertThat(read(new BlockId(0, 0, 0, partitions))).isEqualTo("abc");

    write(0, "new");
    now.addAndGet(TimeUnit.SECONDS.toNanos(1));
    assertThatThrownBy(() -> files.describe(SECOND)).hasMessageContaining("only 1 partitions");
  }

  @ParameterizedTest
  @ValueSource(ints = {511, 512, 513, 1024, 1025})
  void readsEveryBlockAndRangeAroundTheEdgesOfIndexPages(int partitions) throws IOException {
    String[] contents = numbered("", partitions);
    write(0, contents);

    for (int start = 0; start < partitions; start++) {
      for (int end : new int[] {start + 1, Math.min(start + 2, partitions), partitions}) {
        assertThat(read(new BlockId(0, 0, start, end)))
            .isEqualTo(String.join("", List.of(contents).subList(start, end)));
      }
    }
    assertThatThrownBy(() -> files.describe(BlockId.of(0, 0, partitions)))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void neverTakesOffsetsOrBytesFromTwoVersionsOfAMapOutput() throws IOException {
    BlockId across = new BlockId(0, 0, 511, 513);
    write(0, numbered("old", 2000));
    assertThat(read(BlockId.of(0, 0, 0)) + read(SECOND)).isEqualTo("old0old1");

    write(0, numbered("newer", 2000));

    assertThat(files.describe(BlockId.of(0, 0, 600)).length()).isEqualTo(8);
    assertThat(files.resident(BlockId.of(0, 0, 600))).isNull();
    assertThat(read(BlockId.of(0, 0, 600))).isEqualTo("newer600");
    assertThatThrownBy(() -> read(SECOND)).hasMessageContaining("changed");
    assertThatThrownBy(() -> read(across)).hasMessageContaining("changed");
    assertThat(read(across)).isEqualTo("newer511newer512");
  }

  @Test
  void readsOnlyThePartOfALargeIndexThatIsAskedFor() throws IOException {
    int maps = 40;
    String[] contents = new String[200_000];
    Arrays.fill(contents, "x");
    for (int map = 0; map < maps; map++) {
      write(map, contents);
    }
    files.close();
    files = new ShuffleFiles(locator, Settings.defaults(), now::get);
    read(BlockId.of(0, 0, 199_999)); // Loading classes is reading too.
    long before = ThreadIo.bytesRead();

    for (int partition = 0; partition < 100; partition++) {
      for (int map = 0; map < maps; map++) {
        assertThat(read(BlockId.of(0, map, partition))).isEqualTo("x");
      }
    }

    // For each map a page of its index, and what is read ahead of its data.
    long most = maps * 32L * 1024;
    assertThat(ThreadIo.bytesRead() - before).isLessThan(most);
    assertThat(openFiles()).isEqualTo(maps);
  }

  @Test
  void anIndexThatRunsBackwardsIsCorrupt() throws IOException {
    write(0, "ab", "cde");
    Files.write(
        locator.indexFile(0, 0), ByteBuffer.allocate(24).putLong(0).putLong(4).putLong(2).array());

    assertThatThrownBy(() -> files.describe(SECOND)).hasMessageContaining("corrupt");
  }

  @ParameterizedTest
  @CsvSource({"4, 2, corrupt", "-1, 2, corrupt", "2, 6, the block ends at 6"})
  void offsetsFromACachedIndexAreCheckedToo(long start, long end, String why) throws IOException {
    write(0, "ab", "cde");
    ByteBuffer index = ByteBuffer.allocate(32).putLong(0).putLong(2).putLong(start).putLong(end);
    Files.write(locator.indexFile(0, 0), index.array());
    int version = files.describe(BlockId.of(0, 0, 0)).version();
    SliceRequest slice = new SliceRequest(BlockId.of(0, 0, 2), version, 0, 1);

    assertThatThrownBy(() -> files.read(slice, ByteBuffer.allocate(1))).hasMessageContaining(why);
    assertThatThrownBy(() -> files.open(slice)).hasMessageContaining(why);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReplacedFileIsServedAfreshAndNeverSplicedWithTheOld(boolean told) throws IOException {
    write(0, "ab", "old");
    int version = files.describe(SECOND).version();
    assertThat(read(SECOND)).isEqualTo("old");

    write(0, "ab", "new");
    if (told) {
      files.forgetMap(0, 0);
    } else {
      now.addAndGet(TimeUnit.SECONDS.toNanos(1));
    }

    assertThat(read(SECOND)).isEqualTo("new");
    assertThatThrownBy(() -> read(new SliceRequest(SECOND, version, 1, 2)))
        .hasMessageContaining("changed");
    assertThat(openFiles()).isOne();
  }

  @Test
  void keepsNoMoreFilesOpenThanAllowedAndClosesThemWithTheirShuffle() throws IOException {
    for (int map = 0; map < 300; map++) {
      write(map, "x", "map " + map);
      assertThat(read(BlockId.of(0, map, 1))).isEqualTo("map " + map);
    }
    assertThat(openFiles()).isBetween(1L, 8L);

    files.forgetShuffle(0);

    assertThat(openFiles()).isZero();
  }

  @Test
  void aLookUpThatIsUnderWayWhileItsShuffleIsForgottenLeavesNothingBehind() throws IOException {
    write(0, "ab", "cde");
    ShuffleFiles.Locator forgetful = Mockito.spy(locator);
    try (ShuffleFiles raced = new ShuffleFiles(forgetful, Settings.defaults(), () -> 0)) {
      Mockito.doAnswer(
              call -> {
                raced.forgetShuffle(0);
                return call.callRealMethod();
              })
          .when(forgetful)
          .dataFile(0, 0);
      raced.describe(SECOND);
      Files.delete(locator.indexFile(0, 0));

      assertThatThrownBy(() -> raced.describe(SECOND)).isInstanceOf(NoSuchFileException.class);
    }
  }

  @Test
  void oneThreadsInterruptDoesNotCloseTheFileForOthers() throws IOException {
    write(0, "ab", "cde");
    assertThat(read(SECOND)).isEqualTo("cde");

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> read(SECOND)).isInstanceOf(ClosedChannelException.class);
    assertThat(Thread.interrupted()).isTrue();

    assertThat(read(SECOND)).isEqualTo("cde");
  }

  @Test
  void aFileStaysOpenUntilItsPartIsSentWhateverElseHappens() throws IOException {
    write(0, "ab", "cde");
    Part.InFile first = files.open(whole(BlockId.of(0, 0, 0)));
    Part.InFile second = files.open(whole(SECOND));

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> read(SECOND)).isInstanceOf(ClosedChannelException.class);
    assertThat(Thread.interrupted()).isTrue();
    files.forgetShuffle(0);

    assertThat(send(first)).isEqualTo("ab");
    first.discard();
    assertThat(send(second)).isEqualTo("cde");
    assertThat(openFiles()).isZero();
  }

  @Test
  void aSliceIsNotSentFromAFileThatHasTakenItsName() throws IOException {
    write(0, "ab", "old");
    SliceRequest old = whole(SECOND);
    assertThatThrownBy(() -> files.open(new SliceRequest(SECOND, old.version(), 1, 3)))
        .isInstanceOf(EOFException.class);
    write(0, "ab", "new");

    assertThatThrownBy(() -> files.open(old)).hasMessageContaining("changed");
    assertThat(openFiles()).isZero();
    now.addAndGet(TimeUnit.SECONDS.toNanos(1));
    assertThat(send(files.open(whole(SECOND)))).isEqualTo("new");
  }

  @Test
  void aSliceIsNeverSentFromAnotherVersionThanItsOffsets() throws IOException {
    write(0, numbered("old", 2000));
    send(files.open(whole(SECOND)));
    write(0, numbered("newer", 2000));
    SliceRequest newer = whole(BlockId.of(0, 0, 600));

    assertThat(send(files.open(newer))).isEqualTo("newer600");
  }

  @Test
  void threadsReadRightBytesWhileFilesAreEvictedUnderThem() throws IOException {
    for (int map = 0; map < 40; map++) {
      write(map, "x", "map " + map);
    }

    IntStream.range(0, 20_000)
        .parallel()
        .forEach(
            i -> {
              try {
                BlockId block = BlockId.of(0, i % 40, 1);
                assertThat(read(block)).isEqualTo("map " + i % 40);
                assertThat(send(files.open(whole(block)))).isEqualTo("map " + i % 40);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  private static String[] numbered(String prefix, int partitions) {
    return IntStream.range(0, partitions).mapToObj(i -> prefix + i).toArray(String[]::new);
  }

  /** Renames the files into place, as Spark does. */
  private void write(long map, String... partitions) throws IOException {
    ByteBuffer index = ByteBuffer.allocate((partitions.length + 1) * Long.BYTES).putLong(0);
    long end = 0;
    for (String partition : partitions) {
      end += partition.length();
      index.putLong(end);
    }
    Path temporary = directory.resolve("temporary");
    Files.move(
        Files.writeString(temporary, String.join("", partitions)),
        locator.dataFile(0, map),
        StandardCopyOption.ATOMIC_MOVE);
    Files.move(
        Files.write(temporary, index.array()),
        locator.indexFile(0, map),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private String read(BlockId block) throws IOException {
    return read(whole(block));
  }

  private SliceRequest whole(BlockId block) throws IOException {
    Extent extent = files.describe(block);
    return new SliceRequest(block, extent.version(), 0, (int) extent.length());
  }

  private static String send(Part.InFile part) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(part.length());
    part.file().read(bytes, part.offset());
    part.discard();
    return new String(bytes.array(), UTF_8);
  }

  private String read(SliceRequest slice) throws IOException {
    byte[] bytes = new byte[slice.length()];
    files.read(slice, ByteBuffer.wrap(bytes));
    return new String(bytes, UTF_8);
  }

  private long openFiles() throws IOException {
    long open = 0;
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      open += target(descriptor.toPath()).startsWith(directory) ? 1 : 0;
    }
    return open;
  }

  private static Path target(Path descriptor) throws IOException {
    try {
      return Files.readSymbolicLink(descriptor);
    } catch (NoSuchFileException closedMeanwhile) {
      return descriptor;
    }
  }
}
