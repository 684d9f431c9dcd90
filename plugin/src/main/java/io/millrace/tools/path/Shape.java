package io.millrace.tools.path;

/** The dimensions of a shuffle whose blocks are all of one size. */
public record Shape(int blockBytes, int maps, int partitions) {
  private static final long TASK_BYTES = 64 << 20;
  private static final long SHUFFLE_BYTES = 256 << 20;

  /** Up to 512 maps: fewer where a task would read more than 64 MiB. */
  public static Shape of(int blockBytes) {
    return of(blockBytes, between(2, TASK_BYTES / blockBytes, 512));
  }

  /** Up to 128 partitions: fewer where the files would hold more than 256 MiB. */
  public static Shape of(int blockBytes, int maps) {
    return new Shape(blockBytes, maps, between(2, SHUFFLE_BYTES / blockBytes / maps, 128));
  }

  public long bytes() {
    return (long) blockBytes * maps * partitions;
  }

  private static int between(int min, long value, int max) {
    return (int) Math.max(min, Math.min(value, max));
  }
}
