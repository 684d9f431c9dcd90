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
  private final int plain;
  private final double weight;
  private final long history;
  private final float[] traits;

  /** {@code history} is how many of the block's earlier bytes the codec could refer to. */
  Shape(Piece piece, FrameEncoder frame, long history, CodecReach reach) {
    this.plain = piece.length();
    int stored = frame.size();
    this.history = history;
    Piece.Texture texture = piece.texture();
    double churn = texture.churn() + 0.02 + 0.5 / piece.rows();
    double density = texture.density() + 0.02 + 0.5 / piece.rows();
    weight = plain * Math.cbrt((double) stored / plain * churn * density);
    traits =
        new float[] {
          trait((stored + plain / 200.0) / plain, 1.15),
          trait((frame.textSize() + stored / 2.0 + plain / 200.0) / plain, 1.2),
          trait((double) plain / piece.rows(), 1.15),
          trait(churn, 1.25),
          trait(density, 1.15),
          trait((double) Math.min(plain, reach.span()), 1.5)
        };
  }

  private static float trait(double value, double tolerance) {
    return (float) (Math.log(value) / Math.log(tolerance));
  }

  int plain() {
    return plain;
  }

  /** Among like pieces, the codec's bytes go with this. */
  double weight() {
    return weight;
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

  /** How unlike the histories are. One may be about half as long again as the other. */
  double distanceOfHistories(Shape other) {
    long difference = Math.abs(history - other.history);
    return difference / (0.6 * Math.min(history, other.history) + 16 * 1024);
  }
}
