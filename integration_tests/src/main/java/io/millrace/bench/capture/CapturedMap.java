package io.millrace.bench.capture;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One map output of a SQL shuffle. Its file has the number of fields, the number of partitions, and
 * each block after its length. The numbers are big-endian ints.
 *
 * @param blocks one for each partition, uncompressed, in {@code UnsafeRowSerializer}'s form
 */
public record CapturedMap(int fields, List<byte[]> blocks) {
  static final String SUFFIX = ".blocks";

  /** The map outputs in a directory, by name. */
  public static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(SUFFIX)).sorted().toList();
    }
  }

  public static List<CapturedMap> readAll(Path directory) throws IOException {
    List<CapturedMap> maps = new ArrayList<>();
    for (Path file : files(directory)) {
      maps.add(read(file));
    }
    return maps;
  }

  public static CapturedMap read(Path file) throws IOException {
    try (var input = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      long size = Files.size(file);
      int fields = input.readInt();
      List<byte[]> blocks = new ArrayList<>();
      for (int left = input.readInt(); left > 0; left--) {
        int length = input.readInt();
        if (length < 0 || length > size) {
          throw new EOFException();
        }
        byte[] block = new byte[length];
        input.readFully(block);
        blocks.add(block);
      }
      return new CapturedMap(fields, blocks);
    } catch (EOFException e) {
      throw new IOException(file + " is damaged. Capture it again.");
    }
  }

  /** The sum of the blocks' lengths. */
  public long bytes() {
    return blocks.stream().mapToLong(block -> block.length).sum();
  }

  void write(Path file) throws IOException {
    try (var output = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      output.writeInt(fields);
      output.writeInt(blocks.size());
      for (byte[] block : blocks) {
        output.writeInt(block.length);
        output.write(block);
      }
    }
  }
}
