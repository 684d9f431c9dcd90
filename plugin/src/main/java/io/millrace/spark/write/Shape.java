package io.millrace.spark.write;

import io.millrace.columns.FrameEncoder;
import io.millrace.columns.Piece;
import io.millrace.spark.codec.CodecReach;

/**
 * What is cheap to know of a piece of rows and its frame. Spark's codec stores pieces of one shape
 * about equally well.
 *
 * <p>Each trait is a logarithm, scaled so that a difference of up to 1 counts as alike. A constant
 * added to a count keeps the chance of small pieces from telling them apart.
 */
final class Shape {
  private static final int ROW_LENGTH = 2;
  private static final int CHURN = 3;

  private final int plain;
  private final int stored;
  private final long history;
  private final float[] traits;

  /** {@code history} is how many of the block's earlier bytes the codec could refer to. */
  Shape(Piece piece, FrameEncoder frame, long history, CodecReach reach) {
    this.plain = piece.length();
    this.stored = frame.size();
    this.history = history;
    traits =
        new float[] {
          trait((stored + plain / 200.0) / plain, 1.15),
          trait((frame.textSize() + stored / 2.0 + plain / 200.0) / plain, 1.2),
          trait((double) plain / piece.rows(), 1.15),
          trait(piece.churn() + 0.02 + 0.5 / piece.rows(), 1.25),
          trait((double) Math.min(plain, reach.span()), 1.5)
        };
  }

  private static float trait(double value, double tolerance) {
    return (float) (Math.log(value) / Math.log(tolerance));
  }

  int plain() {
    return plain;
  }

  int stored() {
    return stored;
  }

  long history() {
    return history;
  }

  /** How unlike the rows are, whatever came before them. */
  double distanceOfRows(Shape other) {
    float most = 0;
    for (int i = 0; i < traits.length; i++) {
      most = Math.max(most, Math.abs(traits[i] - other.traits[i]));
    }
    return most;
  }

  /** Whether the rows seem to be of one table and key, though one piece may be short. */
  boolean isOfKind(Shape other) {
    return Math.abs(traits[ROW_LENGTH] - other.traits[ROW_LENGTH]) <= 2
        && Math.abs(traits[CHURN] - other.traits[CHURN]) <= 2;
  }

  /** How unlike the histories are. One may be about half as long again as the other. */
  double distanceOfHistories(Shape other) {
    long difference = Math.abs(history - other.history);
    return difference / (0.6 * Math.min(history, other.history) + 16 * 1024);
  }
}
