package io.millrace.wire;

import io.millrace.api.PublicApi;
import java.io.EOFException;
import java.io.IOException;

/** Part of a block, as it was when its {@link Extent} had this version. */
@PublicApi
public record SliceRequest(BlockId block, int version, long offset, int length) {

  public SliceRequest {
    if (offset < 0 || length < 0 || offset + length < 0) {
      throw new IllegalArgumentException("Not a slice: %d bytes at %d".formatted(length, offset));
    }
  }

  /** Throws unless this is a slice of the block as it is now. */
  public void requireWithin(Extent now) throws IOException {
    if (version != now.version()) {
      throw new IOException("it changed during the fetch");
    }
    if (offset + length > now.length()) {
      throw new EOFException("it has %d bytes, not %d".formatted(now.length(), offset + length));
    }
  }
}
