package io.millrace.spark.write;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.network.util.LimitedInputStream;
import org.jspecify.annotations.Nullable;

/** The start of each block, on disk. It is read back once, from its first partition to its last. */
final class Spill {
  private static final int BUFFER_BYTES = 32 * 1024;

  private final File path;
  private final long[] lengths;
  private final long size;
  private @Nullable InputStream input;
  private long position;

  private Spill(File path, BlockFile file) {
    this.path = path;
    this.lengths = file.lengths();
    this.size = file.size();
  }

  static Spill of(Chunks chunks, WriteTask task) throws IOException {
    File path = SparkEnv.get().blockManager().diskBlockManager().createTempShuffleBlock()._2();
    try (BlockFile file = new BlockFile(path, task)) {
      for (int partition = 0; partition < task.partitions(); partition++) {
        chunks.copy(partition, file.plain());
        file.endBlock();
      }
      file.finish();
      file.keep();
      return new Spill(path, file);
    }
  }

  long size() {
    return size;
  }

  /** Copies a partition's bytes, decrypted but still compressed. */
  void copy(int partition, OutputStream target) throws IOException {
    if (lengths[partition] == 0) {
      return;
    }
    InputStream stored = new LimitedInputStream(input(), lengths[partition], false);
    try (InputStream block = SparkEnv.get().serializerManager().wrapForEncryption(stored)) {
      block.transferTo(target);
    }
    position += lengths[partition];
  }

  /** Gives up the descriptor and the buffer, until the next copy. */
  void pause() {
    JavaUtils.closeQuietly(input);
    input = null;
  }

  private InputStream input() throws IOException {
    if (input == null) {
      input = new BufferedInputStream(new FileInputStream(path), BUFFER_BYTES);
      if (path.length() != size) {
        throw new EOFException(
            "The spill %s has %d bytes where %d were written."
                .formatted(path, path.length(), size));
      }
      input.skipNBytes(position);
    }
    return input;
  }

  void delete() {
    pause();
    BlockFile.delete(path);
  }
}
