package io.millrace.rpc;

import io.millrace.fabric.Completion;
import java.nio.ByteBuffer;
import java.util.List;

/** What a server does with the requests of those that the network has let in. */
public interface RpcService {
  /** A server's end of one connection. Two that stand for the same connection are equal. */
  interface Caller {
    void close();
  }

  /** Sends a request's one reply. */
  @FunctionalInterface
  interface Responder {
    /** The parts belong to the network until {@code done}, and it discards each. */
    void respond(List<Part> parts, Completion done);
  }

  /** {@code request} is valid only during the call. */
  void onRequest(Caller caller, ByteBuffer request, Responder responder);

  /** Comes after the caller's last request. */
  void onGone(Caller caller);
}
