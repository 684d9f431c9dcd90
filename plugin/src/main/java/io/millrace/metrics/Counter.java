package io.millrace.metrics;

import io.millrace.api.PublicApi;

/** Everything that Millrace counts. A counter only grows. */
@PublicApi
public enum Counter {
  /** Block bytes that arrived by rendezvous. */
  RENDEZVOUS_BYTES_RECEIVED,
  /** Block bytes that left by rendezvous. */
  RENDEZVOUS_BYTES_SENT,
  /** Windows that arrived. */
  WINDOWS_RECEIVED,
  /** Windows that were copied to the heap because the pool was short. */
  WINDOWS_COPIED,
  /** Control messages that arrived with their header. */
  CONTROL_EAGER_RECEIVED,
  /** Control messages that arrived by rendezvous. */
  CONTROL_RENDEZVOUS_RECEIVED,
  /** Bytes of those control messages. */
  CONTROL_BYTES_RECEIVED,
  /** Handshakes that this side completed as a reader. */
  CONNECTIONS_OPENED,
  /** Connections, or attempts at one, that failed for this side as a reader. */
  CONNECTIONS_FAILED,
  /** Handshakes that this side refused as a server. */
  HANDSHAKES_REFUSED,
  /** Questions to the directory about a silent peer. */
  PROBES,
  /** Replies that were dropped because their request already had its outcome. */
  REPLIES_REPEATED,
  /** Replies that were dropped because they answer nothing that this connection asked. */
  REPLIES_STALE,
  /** Messages that were malformed, out of place or past a limit. */
  PROTOCOL_ERRORS,
  /** Fetches that ended in a failure other than cancellation. */
  FETCHES_FAILED,
  /** Shuffle bytes that Spark's tasks read over UCX. */
  UCX_BYTES_READ,
  /** Shuffle bytes that they read over Netty. */
  NETTY_BYTES_READ,
  /** Shuffle bytes that they read from their own executor's files. */
  LOCAL_BYTES_READ,
  /** Shuffle bytes that they read from other files on their host. */
  SAME_HOST_BYTES_READ,
  /** Times that a task took Netty to a peer because UCX could not serve. */
  FALLBACKS,
  /** Blocks that UCX began and Netty finished. */
  BLOCKS_RESUMED,
  /** Blocks that were corrupt from their start, and were read once more. */
  BLOCKS_READ_AGAIN
}
