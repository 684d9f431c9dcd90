package io.millrace.spark.codec;

/**
 * How far a codec looks back for repeats.
 *
 * @param frameBytes it forgets everything after so many plain bytes
 * @param historyBytes how much it remembers from one column frame to the next; 0 where its own
 *     frames are too short for that to count
 * @param erratic whether it finds a long text again only by luck, so that no sample foretells it
 */
public record CodecReach(long frameBytes, long historyBytes, boolean erratic) {
  private static final int LZ_WINDOW = 64 * 1024;
  private static final long ENDLESS = Long.MAX_VALUE;

  public static CodecReach of(ShuffleCodec codec) {
    return switch (codec.kind()) {
      case LZ4 ->
          new CodecReach(
              codec.lz4FrameBytes(), codec.lz4FrameBytes() > LZ_WINDOW ? LZ_WINDOW : 0, false);
      case SNAPPY -> new CodecReach(Math.min(codec.snappyFrameBytes(), LZ_WINDOW), 0, true);
      case ZSTD -> new CodecReach(ENDLESS, zstdWindow(codec.zstdLevel()), false);
      case LZF, NONE, FOREIGN -> new CodecReach(LZ_WINDOW, 0, true);
    };
  }

  /** For a stream of unknown length. Level 0 means 3. */
  private static long zstdWindow(int level) {
    int kibibytes =
        switch (level) {
          case 2 -> 1024;
          case 0, 3, 4, 5, 6, 7, 8 -> 2048;
          default -> level <= 1 ? 512 : level <= 16 ? 4096 : 8192;
        };
    return kibibytes * 1024L;
  }

  /** Whether only the end of its stream makes it forget. */
  public boolean isEndless() {
    return frameBytes == ENDLESS;
  }

  /** From this length on, a longer piece compresses no better. */
  public long span() {
    return historyBytes > 0 ? ENDLESS : frameBytes;
  }

  /** How many bytes it has seen since it last forgot, after so many more. */
  public long advance(long seen, int length) {
    return seen + length > frameBytes - frameBytes / 8 ? 0 : seen + length;
  }

  /** How many of those it can still refer to. */
  public long history(long seen) {
    return Math.min(seen, historyBytes);
  }
}
