package io.millrace.wire;

import io.millrace.api.PublicApi;
import org.jspecify.annotations.Nullable;

/**
 * What a server knows of a block.
 *
 * @param length its exact length; in a response, a negative one stands for a failure
 * @param version changes when the block's bytes do, so that two versions are never spliced
 */
@PublicApi
public record Extent(long length, int version) {

  public static Extent failed(Cause cause) {
    return new Extent(-cause.code(), 0);
  }

  public @Nullable Cause failure() {
    return length < 0 ? Cause.ofCode(-length) : null;
  }
}
