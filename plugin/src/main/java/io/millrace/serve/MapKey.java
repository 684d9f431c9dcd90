package io.millrace.serve;

import io.millrace.wire.BlockId;

/** Names a map output, in whichever version. */
record MapKey(int shuffleId, long mapId) {
  static MapKey of(BlockId block) {
    return new MapKey(block.shuffleId(), block.mapId());
  }
}
