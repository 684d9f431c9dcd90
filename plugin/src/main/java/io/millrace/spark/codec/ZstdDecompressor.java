package io.millrace.spark.codec;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Zstandard, with one native context for all blocks. */
final class ZstdDecompressor implements Decompressor {
  private final Input input;
  private final Optional<TaskContext> task;
  private byte[] plain = new byte[0];
  private @Nullable ZstdContext context;

  /** The end of the task frees the context, if nobody has released it. */
  ZstdDecompressor(Input input, Optional<TaskContext> task) {
    this.input = input;
    this.task = task;
  }

  @Override
  public void open() {
    if (context == null) {
      // Not sooner: a task may hold many readers that wait their turn.
      plain = new byte[ZstdContext.BUFFER_BYTES];
      ZstdContext created = new ZstdContext();
      context = created;
      // For a reader that fails or is abandoned. The listener must not hold its buffers.
      TaskCompletionListener closer = unused -> created.close();
      task.ifPresent(owner -> owner.addTaskCompletionListener(closer));
    }
  }

  @Override
  public int fill() throws IOException {
    ZstdContext zstd = requireNonNull(context);
    if (input.unread() > 0) {
      return zstd.decompress(input.current(), plain);
    } else if (!zstd.isInsideFrame()) {
      return -1;
    }
    int count = zstd.decompress(ByteBuffer.allocate(0), plain);
    if (count == 0 && zstd.isInsideFrame()) {
      throw new IOException("it ends inside a frame");
    }
    return count;
  }

  @Override
  public byte[] buffer() {
    return plain;
  }

  @Override
  public boolean isBetweenFrames() {
    return context == null || !context.isInsideFrame();
  }

  @Override
  public void closeBlock() {
    if (context != null) {
      context.dropFrame();
    }
  }

  @Override
  public void release() {
    if (context != null) {
      context.close();
    }
  }

  @Override
  public boolean verifies() {
    return false;
  }
}
