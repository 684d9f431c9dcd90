package io.millrace.memory;

import io.millrace.api.PublicApi;

/** Where a transport's buffers lie. */
@PublicApi
public enum BufferKind {
  /**
   * In main memory. A small chunk, or one that is fetched while the pool is short, is on the heap.
   */
  HOST,
  /** In a GPU's memory. Millrace does not support this, and refuses it. */
  DEVICE
}
