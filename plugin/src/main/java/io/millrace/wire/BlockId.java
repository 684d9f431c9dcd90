package io.millrace.wire;

import io.millrace.api.PublicApi;

/** A shuffle block: the reduce partitions from {@code startReduce} up to {@code endReduce}. */
@PublicApi
public record BlockId(int shuffleId, long mapId, int startReduce, int endReduce) {

  public BlockId {
    if (shuffleId < 0 || mapId < 0 || startReduce < 0 || endReduce <= startReduce) {
      throw new IllegalArgumentException(
          "Not a block: shuffle %d, map %d, reduce partitions [%d, %d)"
              .formatted(shuffleId, mapId, startReduce, endReduce));
    }
  }

  /** The block of one reduce partition. */
  public static BlockId of(int shuffleId, long mapId, int reduceId) {
    return new BlockId(shuffleId, mapId, reduceId, reduceId + 1);
  }

  /** The name that Spark gives the block. */
  @Override
  public String toString() {
    String first = "shuffle_" + shuffleId + "_" + mapId + "_" + startReduce;
    return endReduce == startReduce + 1 ? first : first + "_" + endReduce;
  }
}
