package io.millrace.carrier;

import io.millrace.memory.Window;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The server's end of one reader's connection, on either carrier. Loop-confined. */
public interface Session {
  /** Well above what a reader that keeps to its lanes can have under way. */
  int MOST_OUTSTANDING = 64;

  /** Whoever serves the requests. It answers each exactly once, also after the session closed. */
  interface Handler {
    void onOpened(Session session);

    void onRequest(Session session, long requestId, Message.Request request)
        throws ProtocolException;

    void onClosed(Session session);
  }

  /**
   * The bytes of a reply, ready to send.
   *
   * @param blockBytes those of them that are not metadata
   */
  record Packed(List<Part> parts, int blockBytes) {}

  String reader();

  /**
   * The thread that sends parts from their files, and may therefore wait for a disk. Null if a
   * reply must be one part, at its window's start.
   */
  @Nullable Executor fileSender();

  void reply(long requestId, Message message);

  /** The caller must not touch the window until {@code done}. The parts get discarded. */
  void reply(long requestId, Window window, Packed packed, Completion done);

  /** The requests and replies that are not finished. */
  int outstanding();

  /** Checks the carrier's own deadlines. */
  default void tick() {}

  void close(Failure why);
}
