package io.millrace.spark.write;

import io.millrace.columns.Compressor;
import io.millrace.columns.FirstByte;
import io.millrace.columns.FrameEncoder;
import io.millrace.columns.Piece;
import io.millrace.columns.RowCutter;
import io.millrace.columns.Trial;
import io.millrace.spark.codec.CodecKind;
import io.millrace.spark.codec.CodecReach;
import io.millrace.spark.codec.ShuffleCodec;
import io.millrace.spark.write.SizeEstimates.Estimate;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;

/** Stores SQL rows as column frames where those pay, and the rest as Spark's codec does. */
final class ColumnCompression extends Compression implements RowCutter.Sink {
  /**
   * What a frame must save to be written.
   *
   * @param ofCodec a share of the codec's bytes, which covers an estimate's error
   * @param ofPlain a share of the plain bytes. What shrinks further is quick in any codec, and hard
   *     to gauge.
   */
  private record Margin(double ofCodec, double ofPlain) {
    long bytes(long codec, int plain) {
      return (long) Math.max(ofCodec * codec, ofPlain * plain);
    }
  }

  private static final Margin USUAL = new Margin(1 / 8.0, 1 / 64.0);

  /** A frame of many rows of noise is quicker than LZ4, whose bytes are then easy to gauge. */
  private static final Margin NARROW = new Margin(1 / 32.0, 0);

  private static final int MANY_ROWS = 512;

  /** In a long block, what Zstandard makes of the same rows varies with what came before them. */
  private static final Margin WIDE = new Margin(0.3, 1 / 24.0);

  /** Frames that were a mistake may be one part in so many of their block. */
  private static final int MOST_REGRET = 32;

  private static final int MANY_COLUMNS = 64;
  private static final int WIDE_ROW = 2048;

  private final boolean endless;
  private final boolean quickCodec;
  private final RowCutter cutter;
  private final CodecCompression sparks;
  private final SizeEstimates estimates;
  private final Trial trial = new Trial(3);
  private final long[] saved;
  private final Map<Integer, Paused> paused = new HashMap<>();

  /** By partition, the bytes of frames that the codec would have beaten once it had a history. */
  private final Map<Integer, Long> regrets = new HashMap<>();

  private final Compressor general;
  private final FrameEncoder encoder;
  private OutputStream target = OutputStream.nullOutputStream();
  private int partition;
  private Block block;

  private record Paused(Block block, RowCutter.Rest rest) {}

  /** How far a block has come. */
  private final class Block {
    final SizeEstimates.OfBlock sizes = estimates.new OfBlock();
    boolean resumed;

    /** Whether a stream of the codec is open, and whether the block is to end in it. */
    boolean inCodec;

    boolean settled;

    /** What is left of a row whose start a spill has taken. */
    long cutBytes;

    long frameBytes;

    /** What its frames have saved beyond the least that they must. */
    long surplus;
  }

  ColumnCompression(int fields, int partitions, ShuffleCodec codec) {
    endless = CodecReach.of(codec).isEndless();
    quickCodec = codec.kind() == CodecKind.LZ4 || codec.kind() == CodecKind.SNAPPY;
    cutter = new RowCutter(fields, this);
    sparks = new CodecCompression(codec);
    estimates = new SizeEstimates(codec);
    saved = new long[partitions];
    general =
        codec.kind() == CodecKind.ZSTD ? Compressor.zstd(codec.zstdLevel()) : Compressor.lz4();
    encoder = new FrameEncoder(general);
    block = new Block();
  }

  @Override
  void begin(int partition, OutputStream target) {
    this.partition = partition;
    this.target = target;
    sparks.begin(partition, target);
    Paused before = paused.isEmpty() ? null : paused.remove(partition);
    if (before == null) {
      block = new Block();
      block.settled = !regrets.isEmpty() && regrets.containsKey(partition);
    } else {
      block = before.block();
      block.resumed = true;
      cutter.resume(before.rest());
    }
  }

  @Override
  void beginInsideRecord(long bytesLeft) {
    if (!block.resumed) {
      cutter.beginInsideRow(bytesLeft);
      block.cutBytes = bytesLeft;
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (block.settled && cutter.isEmpty()) {
      loose(bytes, offset, offset + length);
    } else {
      cutter.write(bytes, offset, length);
    }
  }

  @Override
  public void rows(Piece piece) throws IOException {
    // To end the codec's stream costs bytes too, which a short frame may not make up for.
    boolean tooShort =
        block.inCodec && block.cutBytes < 0 && piece.length() < RowCutter.SHORT_PIECE;
    if (!block.settled && !tooShort && !isTooWide(piece) && trial.isDue()) {
      boolean pays =
          encoder.encode(piece) && estimates.covers(piece, encoder) && writeIfItPays(piece);
      trial.ended(pays);
      if (pays) {
        return;
      }
    }
    loose(piece.bytes(), piece.start(), piece.end());
  }

  /** Each column of a frame has a fixed cost. Over few rows, LZ4 and Snappy are quicker. */
  private boolean isTooWide(Piece piece) {
    return quickCodec && piece.words() > MANY_COLUMNS && piece.length() / piece.rows() > WIDE_ROW;
  }

  private Margin margin(Piece piece) {
    if (endless) {
      return piece.last() && block.frameBytes == 0 ? USUAL : WIDE;
    }
    boolean noise = encoder.size() - encoder.textSize() > piece.length() * 2 / 3;
    return noise && piece.rows() >= MANY_ROWS ? NARROW : USUAL;
  }

  private boolean writeIfItPays(Piece piece) throws IOException {
    Estimate estimate = block.sizes.next(piece, encoder);
    long gain = estimate.leastBytes() - encoder.size();
    long least = margin(piece).bytes(estimate.leastBytes(), piece.length());
    // An endless codec would start here without the history that it has in Spark's own block.
    block.surplus = (endless ? block.surplus : 0) + gain - least;
    if (block.surplus < 0) {
      if (endless && block.frameBytes > 0) {
        regrets.merge(partition, block.frameBytes, Long::sum);
      }
      return false;
    }
    endCodec();
    encoder.writeTo(target);
    saved[partition] += estimate.bytes() - encoder.size();
    block.frameBytes += encoder.size();
    return true;
  }

  @Override
  public void loose(byte[] bytes, int start, int end) throws IOException {
    if (!block.inCodec) {
      target.write(FirstByte.CODEC_FOLLOWS);
      block.inCodec = true;
    }
    sparks.write(bytes, start, end - start);
    block.sizes.skip(end - start);
    block.cutBytes -= end - start;
    // A codec without frames would lose all that it has seen, if a column frame ended its stream.
    block.settled |= endless && block.cutBytes < 0;
  }

  private void endCodec() throws IOException {
    if (block.inCodec) {
      sparks.endBlock();
      block.inCodec = false;
    }
  }

  @Override
  void pause() throws IOException {
    paused.put(partition, new Paused(block, cutter.pause()));
    if (block.inCodec) {
      sparks.pause();
    }
  }

  @Override
  void endBlock() throws IOException {
    cutter.end();
    endCodec();
    block.sizes.close();
  }

  @Override
  long saved(int partition) {
    return saved[partition];
  }

  @Override
  boolean regrets(int partition, long length) {
    return saved[partition] > 0 && regrets.getOrDefault(partition, 0L) > length / MOST_REGRET;
  }

  @Override
  void forget(int partition) {
    saved[partition] = 0;
  }

  @Override
  void release() {
    cutter.clear();
    block.sizes.close();
    paused.values().forEach(each -> each.block().sizes.close());
    paused.clear();
    sparks.release();
    estimates.release();
    general.close();
  }
}
