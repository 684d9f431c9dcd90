package io.millrace.bench.codecs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One operation is a pass over all blocks of a capture. */
@State(Scope.Thread)
public class CodecBenchmark {
  @Param("")
  public String capture;

  @Param public Contestant contestant;

  private Corpus corpus;
  private BlockCodec codec;
  private List<byte[]> stored;
  private byte[] buffer;

  @Setup
  public void open() throws IOException {
    corpus = Corpus.read(Path.of(capture));
    codec = contestant.open();
    stored = corpus.store(codec);
    buffer = corpus.newBuffer();
  }

  @Benchmark
  public long encode() throws IOException {
    long bytes = 0;
    for (Corpus.Block block : corpus.blocks()) {
      bytes += codec.encode(block.fields(), block.rows(), buffer);
    }
    return bytes;
  }

  @Benchmark
  public long decode() throws IOException {
    long bytes = 0;
    for (byte[] block : stored) {
      bytes += codec.decode(block, buffer);
    }
    return bytes;
  }

  @TearDown
  public void close() {
    codec.close();
  }
}
