package io.millrace.membership;

/**
 * What a peer's heartbeats say of it. A heartbeat makes it serving again from either other state.
 */
public enum Health {
  SERVING,
  SUSPECT,
  DEAD
}
