package io.millrace.rpc;

import io.millrace.memory.Payload;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** A reader's connection to one server. */
public interface RpcClient {
  /** What a client tells its owner, in this order. */
  interface Listener {
    /** Requests may be made. */
    void onUp();

    /** No more replies will come. It may be said more than once. */
    void onBroken(String reason);
  }

  /** Has at most one reply, which {@code onReply} then owns. Without one, the client breaks. */
  void ask(ByteBuffer request, Consumer<Payload> onReply);

  void close();
}
