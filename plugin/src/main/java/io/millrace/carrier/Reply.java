package io.millrace.carrier;

import io.millrace.memory.Payload;
import io.millrace.wire.Message;
import org.jspecify.annotations.Nullable;

/** The one outcome of a request. */
public sealed interface Reply {

  /** Exact lengths, or an error, for each block. */
  record Metadata(Message.MetadataResponse response) implements Reply {}

  /**
   * A window's block bytes, which the receiver of this reply now owns.
   *
   * @param lead the metadata, if this answers a metadata request
   */
  record Data(Payload payload, Message.@Nullable MetadataResponse lead) implements Reply {}

  record Failed(Message.Failure failure) implements Reply {}
}
