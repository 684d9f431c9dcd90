package io.millrace.rpc;

import io.millrace.wire.Bytes;

/** One process's place on the network. */
public interface RpcNetwork {
  Bytes address();

  /** Whether a part of a file goes out without passing through this process. */
  boolean sendsFiles();

  /** Starts to pass requests on, in place of any earlier service. */
  void listen(RpcService service);

  /** Starts to connect. */
  RpcClient connect(Bytes address, RpcClient.Listener listener);
}
