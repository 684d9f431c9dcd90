package io.millrace.carrier;

import io.millrace.membership.Descriptor;
import java.io.IOException;

/**
 * Moves requests and their replies between peers. It knows nothing of blocks, of who exists or of
 * how much may be asked for. No method blocks, and all that it calls runs on the context's loop.
 */
public interface Carrier {
  CarrierKind kind();

  /** Whether large slices leave a server from their files, and so need no room in a window. */
  boolean sendsFiles();

  /** Starts to pass readers' requests to the handler. For the serving loop. */
  void serve(LoopContext context, Session.Handler handler);

  /** Starts to connect. The replies go to {@code requests}. For the fetching loop. */
  Client dial(LoopContext context, Descriptor server, Requests requests, Client.Listener listener)
      throws IOException;
}
