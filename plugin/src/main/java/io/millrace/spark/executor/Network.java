package io.millrace.spark.executor;

import io.millrace.membership.Directory;
import io.millrace.transport.Transport;

/** Whether this executor reaches its peers over UCX. */
public sealed interface Network {

  record Ucx(Transport transport, Directory directory) implements Network {}

  /**
   * This executor has no UCX.
   *
   * @param reason the cause and the cure
   */
  record NettyOnly(String reason) implements Network {}
}
