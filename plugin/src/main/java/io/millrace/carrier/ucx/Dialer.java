package io.millrace.carrier.ucx;

import io.millrace.wire.Bytes;
import java.io.IOException;

/** Makes links. */
@FunctionalInterface
public interface Dialer {

  /** Starts to connect, without blocking. The link takes sends at once. */
  Link connect(Bytes address, Link.Listener listener) throws IOException;
}
