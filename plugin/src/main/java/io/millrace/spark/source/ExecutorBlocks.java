package io.millrace.spark.source;

import io.millrace.wire.BlockId;
import java.util.List;
import org.apache.spark.storage.BlockManagerId;

/** The blocks that a reader wants from one executor, in map order. There is at least one. */
public record ExecutorBlocks(List<Block> blocks) {

  BlockManagerId holder() {
    return blocks.get(0).holder();
  }

  List<BlockId> ids() {
    return blocks.stream().map(Block::id).toList();
  }

  long estimate() {
    return blocks.stream().mapToLong(Block::estimate).sum();
  }
}
