package io.millrace.spark.write;

import io.millrace.columns.Piece;
import io.millrace.spark.codec.CodecReach;
import io.millrace.spark.codec.ShuffleCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.spark.network.util.JavaUtils;
import org.jspecify.annotations.Nullable;

/** Runs Spark's codec on pieces that follow each other in a block, only to count its bytes. */
final class Probe implements AutoCloseable {
  private final ShuffleCodec codec;
  private final CodecReach reach;
  private final CodecCompression compression;
  private final CountingOutputStream counter =
      new CountingOutputStream(OutputStream.nullOutputStream());
  private @Nullable OutputStream stream;
  private byte[] earlier = new byte[0];
  private long seen;

  /** Probes may share the compression, since none leaves a block of it open. */
  Probe(ShuffleCodec codec, CodecReach reach, CodecCompression compression) {
    this.codec = codec;
    this.reach = reach;
    this.compression = compression;
  }

  /** How many earlier bytes the codec could refer to for the next piece. */
  long history() {
    return reach.history(seen);
  }

  /** What the codec stores of the piece, after those before it. */
  long measure(Piece piece) throws IOException {
    long stored;
    if (history() == 0 && piece.last()) {
      stored = alone(piece.bytes(), piece.start(), piece.length());
    } else if (reach.isEndless()) {
      stored = inStream(piece);
    } else if (reach.historyBytes() > 0) {
      stored = afterEarlier(piece);
    } else {
      stored = inWholeFrames(piece);
    }
    seen = reach.advance(seen, piece.length());
    return stored;
  }

  private long inStream(Piece piece) throws IOException {
    if (stream == null) {
      stream = codec.instance().orElseThrow().compressedOutputStream(counter);
    }
    stream.write(piece.bytes(), piece.start(), piece.length());
    stream.flush();
    return counter.resetByteCount();
  }

  /** For a codec that forgets as it is flushed. */
  private long afterEarlier(Piece piece) throws IOException {
    int kept = (int) history();
    byte[] both =
        Arrays.copyOfRange(earlier, earlier.length - kept, earlier.length + piece.length());
    System.arraycopy(piece.bytes(), piece.start(), both, kept, piece.length());
    earlier = both;
    return alone(both, 0, both.length) - alone(both, 0, kept);
  }

  /** The block goes on, so the codec would not end with a short frame here. */
  private long inWholeFrames(Piece piece) throws IOException {
    long frames = (piece.length() + reach.frameBytes() / 8) / reach.frameBytes();
    int length =
        frames == 0 ? piece.length() : (int) Math.min(piece.length(), frames * reach.frameBytes());
    return alone(piece.bytes(), piece.start(), length) * piece.length() / length;
  }

  private long alone(byte[] bytes, int start, int length) throws IOException {
    compression.begin(0, counter);
    compression.write(bytes, start, length);
    compression.endBlock();
    return counter.resetByteCount();
  }

  @Override
  public void close() {
    JavaUtils.closeQuietly(stream);
  }
}
