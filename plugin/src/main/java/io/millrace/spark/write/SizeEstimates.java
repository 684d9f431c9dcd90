package io.millrace.spark.write;

import io.millrace.columns.FrameEncoder;
import io.millrace.columns.Piece;
import io.millrace.spark.codec.CodecReach;
import io.millrace.spark.codec.ShuffleCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Spark's codec would store of the rows in a column frame. It decides whether the frame is
 * worth writing, and Spark is to plan by it.
 *
 * <p>The codec runs on each piece of a new {@link Shape}, and now and then on another. The rest are
 * scaled from the nearest of those samples. Each task has its own, so that sizes repeat between
 * runs.
 */
final class SizeEstimates {
  private static final int MOST_SAMPLES = 96;

  /** For each byte of a sample, so many of known shapes pass unseen. */
  private static final int SKIPPED = 64;

  /** With nothing spent, a shape gets a sample from this distance on. */
  private static final double NEAR = 0.25;

  /** With twice the budget spent, only from this one. */
  private static final double FAR = 2;

  /** The budget is one byte in so many, and a few more. */
  private static final int BUDGET_SHARE = 48;

  private static final int FREE_BYTES = 512 * 1024;

  /** Shorter pieces of like rows differ much in shape, by chance. */
  private static final int STEADY_BYTES = 4096;

  private static final int LONG_ROW = 512;

  /** What a sample costs besides its bytes. */
  private static final int SETUP_BYTES = 2048;

  /**
   * @param bytes in the piece's own place in its block
   * @param leastBytes in any place. With a long history, a codec may find repeats that no frame
   *     sees.
   */
  record Estimate(long bytes, long leastBytes) {}

  /** {@code followed} says that the codec went on to the block's next piece. */
  private record Sample(Shape shape, long bytes, boolean followed) {
    long scaledTo(Shape other) {
      return Math.round(bytes * other.weight() / shape.weight());
    }

    double distance(Shape other) {
      return Math.max(shape.distanceOfRows(other), shape.distanceOfHistories(other));
    }
  }

  private final ShuffleCodec codec;
  private final CodecReach reach;
  private final CodecCompression compression;
  private final List<Sample> samples = new ArrayList<>();
  private long allBytes;
  private long sampledBytes;
  private long untilSample;

  SizeEstimates(ShuffleCodec codec) {
    this.codec = codec;
    this.reach = CodecReach.of(codec);
    this.compression = new CodecCompression(codec);
  }

  /** Whether the piece, which the encoder has just made a frame of, can be estimated. */
  boolean covers(Piece piece, FrameEncoder frame) {
    boolean longTexts =
        piece.length() / piece.rows() > LONG_ROW && frame.textSize() > frame.size() / 4;
    return !(reach.erratic() && longTexts);
  }

  void release() {
    compression.release();
  }

  private @Nullable Sample nearest(Shape shape) {
    Sample nearest = null;
    double least = Double.MAX_VALUE;
    for (Sample sample : samples) {
      double distance = sample.distance(shape);
      if (distance <= least) {
        nearest = sample;
        least = distance;
      }
    }
    return nearest;
  }

  private long least(Shape shape, long bytes) {
    for (int i = 0; reach.historyBytes() > 0 && i < samples.size(); i++) {
      Sample sample = samples.get(i);
      if (sample.shape().history() > shape.history() && sample.shape().distanceOfRows(shape) <= 1) {
        bytes = Math.min(bytes, sample.scaledTo(shape));
      }
    }
    return bytes;
  }

  private void add(Sample sample) {
    samples.removeIf(
        old -> old.followed() == sample.followed() && old.distance(sample.shape()) < NEAR / 2);
    if (samples.size() == MOST_SAMPLES) {
      samples.remove(0);
    }
    samples.add(sample);
    long cost = (long) SETUP_BYTES + sample.shape().plain();
    sampledBytes += cost;
    untilSample = Math.max(untilSample, 0) + SKIPPED * cost;
    untilSample = Math.min(untilSample, SKIPPED * (cost + reach.historyBytes()));
  }

  /** Follows one block. */
  final class OfBlock implements AutoCloseable {
    /** Open for as long as its history grows, so that each length of history gets a sample. */
    private @Nullable Probe probe;

    private long seen;

    /** For the block's next piece, which the encoder has just made a frame of. */
    Estimate next(Piece piece, FrameEncoder frame) throws IOException {
      Shape shape = new Shape(piece, frame, reach.history(seen), reach);
      seen = reach.advance(seen, piece.length());
      allBytes += piece.length();
      untilSample -= piece.length();
      Sample basis = nearest(shape);
      if (basis == null || probe != null || needsSample(shape, piece, basis)) {
        Sample own = sample(piece, frame, shape);
        basis =
            basis == null || own.distance(shape) <= Math.max(1, basis.distance(shape))
                ? own
                : basis;
      }
      long bytes = basis.scaledTo(shape);
      return new Estimate(bytes, piece.last() ? bytes : least(shape, bytes));
    }

    /** For bytes of the block that are in no frame. */
    void skip(int length) {
      seen = reach.advance(seen, length);
      close();
    }

    private boolean needsSample(Shape shape, Piece piece, Sample nearest) {
      double spent = sampledBytes / (FREE_BYTES + (double) allBytes / BUDGET_SHARE);
      double chance = Math.min(1, (double) STEADY_BYTES / piece.length());
      double tolerance = Math.max(Math.max(NEAR, chance), Math.min(spent, FAR));
      // Only a probe that starts with its block can learn what the second piece costs.
      boolean mustLead = shape.history() == 0 && goesOn(piece) && !isFollowed(shape, tolerance);
      return untilSample <= 0 || mustLead || nearest.distance(shape) > tolerance;
    }

    private boolean isFollowed(Shape shape, double tolerance) {
      return samples.stream()
          .anyMatch(each -> each.followed() && each.distance(shape) <= tolerance);
    }

    private boolean goesOn(Piece piece) {
      return !piece.last() && reach.history(seen) > 0;
    }

    private Sample sample(Piece piece, FrameEncoder frame, Shape shape) throws IOException {
      if (probe == null) {
        probe = new Probe(codec, reach, compression);
      }
      long history = probe.history();
      // A probe that began inside the block has seen less of it.
      Shape probed = history == shape.history() ? shape : new Shape(piece, frame, history, reach);
      Sample sample = new Sample(probed, probe.measure(piece), goesOn(piece));
      add(sample);
      if (!goesOn(piece) || probe.history() <= history) {
        close();
      }
      return sample;
    }

    @Override
    public void close() {
      if (probe != null) {
        probe.close();
        probe = null;
      }
    }
  }
}
