package io.millrace.connection;

import io.millrace.fabric.Completion;
import io.millrace.memory.Window;
import io.millrace.rpc.Part;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import java.util.List;

/** The server's end of one reader's connection, on either carrier. */
public abstract sealed class Session permits FabricSession, RpcSession {
  /** Whoever serves the requests. It answers each exactly once, also after the session closed. */
  public interface Handler {
    void onRequest(Session session, long requestId, Message.Request request)
        throws ProtocolException;

    void onClosed(Session session);
  }

  /** A session only moves down this list. */
  public enum State {
    GREETING,
    OPEN,
    CLOSED
  }

  public abstract String reader();

  public abstract State state();

  /** Whether a reply may have parts in files. If not, it is one part, at its window's start. */
  public abstract boolean sendsFiles();

  /** How many of its replies may be read or sent at once. */
  public abstract int mostWindows();

  public abstract void reply(long requestId, Message message);

  /** The caller must not touch the window until {@code done}. The parts' files get closed. */
  public abstract void reply(long requestId, Window window, Packed packed, Completion done);

  /** The requests and replies that are not finished. */
  public abstract int outstanding();

  /** Checks the deadlines. */
  abstract void tick();

  abstract void close(Failure why);

  final void requireRoom() throws ProtocolException {
    if (outstanding() >= Channel.MAX_BACKLOG) {
      throw new ProtocolException("more than %d requests at once".formatted(Channel.MAX_BACKLOG));
    }
  }

  /**
   * A window's worth of bytes, ready to send.
   *
   * @param blockBytes those of them that are not metadata
   */
  public record Packed(List<Part> parts, int blockBytes) {}
}
