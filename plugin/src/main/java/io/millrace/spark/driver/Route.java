package io.millrace.spark.driver;

import io.millrace.metrics.Counter;

/** The paths by which a block reaches its reader. */
public enum Route {
  UCX("over UCX", Counter.UCX_BYTES_READ),
  NETTY("over Netty", Counter.NETTY_BYTES_READ),
  LOCAL("local", Counter.LOCAL_BYTES_READ),
  SAME_HOST("same-host", Counter.SAME_HOST_BYTES_READ);

  final String words;
  final Counter counter;

  Route(String words, Counter counter) {
    this.words = words;
    this.counter = counter;
  }
}
