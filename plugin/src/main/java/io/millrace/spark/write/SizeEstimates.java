package io.millrace.spark.write;

import io.millrace.spark.codec.ShuffleCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What Spark's codec would have stored of each block. Adaptive execution and Delta Lake plan by
 * those sizes, and must not plan otherwise because column frames are smaller.
 *
 * <p>The codec's size goes with the geometric mean of a block's plain size and its size in frames,
 * whether its rows are all alike or random. Samples of the task's own blocks give the factor.
 */
final class SizeEstimates extends BlockStream {
  private static final int SAMPLE_BYTES = 32 * 1024;

  /** For each byte of a sample, so many pass unseen. */
  private static final int SKIPPED = 40;

  private record Sample(int partition, long plain, long stored) {}

  private final long[] plain;
  private final List<Sample> samples = new ArrayList<>();
  private final BlockStream compressor;
  private int partition;

  /** The bytes of the current piece, which is a block's next {@link #SAMPLE_BYTES}. */
  private int pieceBytes;

  private long sampleStored;
  private long untilSample;

  SizeEstimates(int partitions, ShuffleCodec codec) {
    plain = new long[partitions];
    compressor =
        Compressors.of(
            codec,
            new BlockStream() {
              @Override
              public void write(byte[] bytes, int offset, int length) {
                sampleStored += length;
              }
            });
  }

  void add(Chunks chunks) throws IOException {
    for (partition = 0; partition < plain.length; partition++) {
      chunks.copy(partition, this);
      endPiece();
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    plain[partition] += length;
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, SAMPLE_BYTES - pieceBytes);
      if (untilSample <= 0) {
        compressor.write(bytes, offset + done, count);
      }
      done += count;
      pieceBytes += count;
      if (pieceBytes == SAMPLE_BYTES) {
        endPiece();
      }
    }
  }

  private void endPiece() throws IOException {
    if (untilSample > 0) {
      untilSample -= pieceBytes;
    } else if (pieceBytes > 0) {
      compressor.endBlock();
      samples.add(new Sample(partition, pieceBytes, sampleStored));
      sampleStored = 0;
      untilSample += (long) SKIPPED * pieceBytes;
    }
    pieceBytes = 0;
  }

  /** None is less than the true length, by which Spark's fetcher must budget its memory. */
  long[] of(long[] lengths) {
    double stored = 0;
    double modelled = 0;
    for (Sample sample : samples) {
      stored += sample.stored();
      modelled += mean(lengths, sample.partition()) * sample.plain() / plain[sample.partition()];
    }
    long[] estimates = new long[lengths.length];
    for (int i = 0; i < lengths.length; i++) {
      estimates[i] = Math.max(lengths[i], Math.round(mean(lengths, i) * stored / modelled));
    }
    return estimates;
  }

  private double mean(long[] lengths, int block) {
    return Math.sqrt((double) plain[block] * lengths[block]);
  }

  @Override
  void release() {
    compressor.release();
  }
}
