package io.millrace.spark.write;

import io.millrace.spark.codec.Encryption;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.IntPredicate;
import org.apache.spark.SparkEnv;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.network.util.LimitedInputStream;

/** Compresses some blocks of a finished file anew, where it would be larger than stock Spark's. */
final class Rewrite {
  private Rewrite() {}

  /** The other blocks are copied as they are compressed. */
  static void copy(BlockFile from, BlockFile to, IntPredicate anew, WriteTask task)
      throws IOException {
    CompressionCodec codec = task.options().codec().instance().orElseThrow();
    Encryption encryption = Encryption.of(SparkEnv.get());
    long[] lengths = from.lengths();
    try (InputStream file = new BufferedInputStream(new FileInputStream(from.path()))) {
      for (int partition = 0; partition < lengths.length; partition++) {
        if (lengths[partition] > 0) {
          InputStream block = new LimitedInputStream(file, lengths[partition], false);
          try (InputStream stored = encryption.decrypt(block)) {
            if (anew.test(partition)) {
              try (InputStream plain = codec.compressedInputStream(stored)) {
                plain.transferTo(to.plainAgain());
              }
            } else {
              stored.transferTo(to.compressed());
            }
          }
        }
        to.endBlock();
      }
    }
  }
}
