package io.millrace.bench.path;

import io.millrace.serve.ShuffleFiles.Locator;
import io.millrace.wire.BlockId;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Map outputs of random bytes, on disk in Spark's format, and a task for each partition. */
public record Shuffle(int id, Locator files, List<Task> tasks) {

  public static Shuffle write(Path directory, int id, Shape shape) throws IOException {
    Locator files = Locator.in(directory);
    SplittableRandom random = new SplittableRandom(id);
    byte[] block = new byte[shape.blockBytes()];
    int[][] checksums = new int[shape.partitions()][shape.maps()];
    for (int map = 0; map < shape.maps(); map++) {
      try (OutputStream data = create(files.dataFile(id, map));
          DataOutputStream index = new DataOutputStream(create(files.indexFile(id, map)))) {
        index.writeLong(0);
        for (int partition = 0; partition < shape.partitions(); partition++) {
          random.nextBytes(block);
          CRC32C checksum = new CRC32C();
          checksum.update(block);
          checksums[partition][map] = (int) checksum.getValue();
          data.write(block);
          index.writeLong((partition + 1L) * block.length);
        }
      }
    }
    List<Task> tasks = new ArrayList<>();
    for (int[] column : checksums) {
      int partition = tasks.size();
      List<BlockId> blocks =
          IntStream.range(0, shape.maps()).mapToObj(map -> BlockId.of(id, map, partition)).toList();
      tasks.add(new Task(blocks, block.length, IntStream.of(column).boxed().toList()));
    }
    return new Shuffle(id, files, tasks);
  }

  /** The tasks in turn, without end. */
  public Task task(long turn) {
    return tasks.get((int) (turn % tasks.size()));
  }

  /** Single blocks in turn, each from another map output than the last. */
  public Task block(long turn) {
    int maps = task(0).blocks().size();
    return task(turn / maps).only((int) (turn % maps));
  }

  public void delete() throws IOException {
    for (Path file : paths()) {
      Files.delete(file);
    }
  }

  /** All data and index files. */
  public List<Path> paths() {
    return task(0).blocks().stream()
        .flatMap(
            block ->
                Stream.of(files.dataFile(id, block.mapId()), files.indexFile(id, block.mapId())))
        .toList();
  }

  private static OutputStream create(Path file) throws IOException {
    // Spark's default for spark.shuffle.file.buffer.
    return new BufferedOutputStream(Files.newOutputStream(file), 32 << 10);
  }
}
