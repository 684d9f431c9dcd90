package io.millrace.spark.sort;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.function.Predicate;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerManager;
import org.jspecify.annotations.Nullable;

/** The rows of a {@link Run} that had to give up its memory. It is encrypted as spills are. */
final class RunFile {
  private final SerializerManager streams = SparkEnv.get().serializerManager();
  private final File file =
      SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2();
  private @Nullable DataInputStream in;
  private int batches;

  private RunFile() {}

  /** The source fills a batch, or gives false at its end. */
  static RunFile of(TaskContext context, Predicate<Batch> source) throws IOException {
    RunFile written = new RunFile();
    try {
      written.write(source);
    } catch (IOException | RuntimeException | Error e) {
      written.close();
      throw e;
    }
    context.taskMetrics().incDiskBytesSpilled(written.file.length());
    return written;
  }

  private void write(Predicate<Batch> source) throws IOException {
    try (var raw = new FileOutputStream(file);
        var out = new DataOutputStream(streams.wrapForEncryption(raw))) {
      for (Batch batch = new Batch(); source.test(batch); batches++) {
        batch.writeTo(out);
      }
    }
  }

  /** Gives false at the end. */
  boolean read(Batch batch) throws IOException {
    if (batches == 0) {
      return false;
    }
    if (in == null) {
      in = new DataInputStream(streams.wrapForEncryption(new FileInputStream(file)));
    }
    batch.readFrom(in);
    batches--;
    return true;
  }

  void close() {
    JavaUtils.closeQuietly(in);
    file.delete();
  }
}
