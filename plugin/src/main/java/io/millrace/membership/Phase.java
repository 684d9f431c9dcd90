package io.millrace.membership;

import io.millrace.api.PublicApi;

/** Where a peer is in its life. It only moves forward. */
@PublicApi
public enum Phase {
  /** Its descriptor is published, but it does not serve yet. */
  STARTING,
  READY,
  /** It finishes what it has accepted, and accepts nothing more. */
  DRAINING,
  LEFT
}
