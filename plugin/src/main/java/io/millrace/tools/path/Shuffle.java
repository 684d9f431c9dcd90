package io.millrace.tools.path;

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
import java.util.zip.CRC32C;

/**
 * Map outputs of random bytes, and a task for each partition.
 *
 * @param files its data and index files, if it is on this host's disk
 */
public record Shuffle(int id, List<Task> tasks, List<Path> files) {

  /** Writes the files in Spark's format. */
  public static Shuffle write(Path directory, int id, Shape shape) throws IOException {
    List<Path> written = new ArrayList<>();
    Locator files = Locator.in(directory);
    SplittableRandom random = new SplittableRandom(id);
    byte[] block = new byte[shape.blockBytes()];
    int[][] checksums = new int[shape.partitions()][shape.maps()];
    for (int map = 0; map < shape.maps(); map++) {
      written.addAll(List.of(files.dataFile(id, map), files.indexFile(id, map)));
      try (OutputStream data = create(files.dataFile(id, map));
          DataOutputStream index = new DataOutputStream(create(files.indexFile(id, map)))) {
        index.writeLong(0);
        for (int partition = 0; partition < shape.partitions(); partition++) {
          random.nextBytes(block);
          checksums[partition][map] = checksum(block);
          data.write(block);
          index.writeLong((partition + 1L) * block.length);
        }
      }
    }
    return of(id, shape, checksums, written);
  }

  /** The checksums are by partition, then by map. */
  static Shuffle of(int id, Shape shape, int[][] checksums, List<Path> files) {
    List<Task> tasks = new ArrayList<>();
    for (int[] column : checksums) {
      int partition = tasks.size();
      List<BlockId> blocks =
          IntStream.range(0, shape.maps()).mapToObj(map -> BlockId.of(id, map, partition)).toList();
      tasks.add(new Task(blocks, shape.blockBytes(), IntStream.of(column).boxed().toList()));
    }
    return new Shuffle(id, tasks, files);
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

  static int checksum(byte[] block) {
    CRC32C checksum = new CRC32C();
    checksum.update(block);
    return (int) checksum.getValue();
  }

  private static OutputStream create(Path file) throws IOException {
    // Spark's default for spark.shuffle.file.buffer.
    return new BufferedOutputStream(Files.newOutputStream(file), 32 << 10);
  }
}
