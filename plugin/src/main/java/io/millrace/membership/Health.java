package io.millrace.membership;

import io.millrace.api.PublicApi;

/**
 * What a peer's heartbeats say of it. A heartbeat makes it serving again from either other state.
 */
@PublicApi
public enum Health {
  SERVING,
  SUSPECT,
  DEAD
}
