package io.millrace.connection;

import io.millrace.memory.Window;
import io.millrace.wire.Message;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The one outcome of a request. */
public sealed interface Reply {

  /** Exact lengths, or an error, for each block. */
  record Metadata(Message.MetadataResponse response) implements Reply {}

  /**
   * A filled window, which the receiver of this reply now owns.
   *
   * @param bytes the block bytes in it
   * @param lead the metadata, if this answers a metadata request
   */
  record Data(Window window, ByteBuffer bytes, Message.@Nullable MetadataResponse lead)
      implements Reply {}

  record Failed(Message.Failure failure) implements Reply {}
}
