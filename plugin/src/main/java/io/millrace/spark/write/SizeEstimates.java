package io.millrace.spark.write;

import io.millrace.spark.codec.ShuffleCodec;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * What Spark's codec would have stored of each block. Adaptive execution and Delta Lake plan by
 * those sizes, and must not plan otherwise because column frames are smaller.
 *
 * <p>The codec runs on samples, mostly of the large blocks. For a block without one, its size goes
 * with the geometric mean of the plain size and the size in frames, whether the rows are all alike
 * or random. The blocks that have samples give the factor.
 */
final class SizeEstimates extends BlockStream {
  private static final int SAMPLE_BYTES = 32 * 1024;

  /** For each byte of a sample, so many pass unseen. */
  private static final int SKIPPED = 40;

  /** So many blocks always have a sample. One of them may be unlike the rest, as nulls are. */
  private static final int FEWEST_BLOCKS = 3;

  /** The most that a codec adds to a small block. */
  private static final int MOST_OVERHEAD = 64;

  private record Sample(long plain, long stored) {
    Sample plus(Sample other) {
      return new Sample(plain + other.plain, stored + other.stored);
    }
  }

  private final long[] plain;
  private final Map<Integer, Sample> samples = new HashMap<>();
  private final BlockStream compressor;
  private int partition;

  /** The bytes of the current piece, which is a block's next {@link #SAMPLE_BYTES}. */
  private int pieceBytes;

  private boolean sampling;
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
      if (pieceBytes == 0) {
        sampling =
            untilSample <= 0 || (samples.size() < FEWEST_BLOCKS && !samples.containsKey(partition));
      }
      if (sampling) {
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
    if (sampling) {
      compressor.endBlock();
      samples.merge(partition, new Sample(pieceBytes, sampleStored), Sample::plus);
      untilSample = (long) SKIPPED * pieceBytes;
    } else {
      untilSample -= pieceBytes;
    }
    sampling = false;
    sampleStored = 0;
    pieceBytes = 0;
  }

  /** None is less than the true length, by which Spark's fetcher must budget its memory. */
  long[] of(long[] lengths) {
    // The lengths may be those of an earlier attempt, with other blocks empty.
    double[] factors =
        samples.entrySet().stream()
            .filter(each -> lengths[each.getKey()] > 0)
            .mapToDouble(
                each -> scaled(each.getValue(), each.getKey()) / mean(lengths, each.getKey()))
            .sorted()
            .toArray();
    double factor = factors.length == 0 ? 1 : factors[factors.length / 2];
    long[] estimates = new long[lengths.length];
    for (int i = 0; i < lengths.length; i++) {
      if (lengths[i] > 0) {
        Sample own = samples.get(i);
        double estimate = own == null ? factor * mean(lengths, i) : scaled(own, i);
        estimates[i] = Math.max(lengths[i], Math.min((long) estimate, plain[i] + MOST_OVERHEAD));
      }
    }
    return estimates;
  }

  private double scaled(Sample sample, int block) {
    return (double) plain[block] * sample.stored() / sample.plain();
  }

  private double mean(long[] lengths, int block) {
    return Math.sqrt((double) plain[block] * lengths[block]);
  }

  @Override
  void release() {
    compressor.release();
  }
}
