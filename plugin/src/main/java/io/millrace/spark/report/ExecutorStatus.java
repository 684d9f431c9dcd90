package io.millrace.spark.report;

import io.millrace.membership.Listing;

/** An executor's health, as the driver's directory has it. */
public enum ExecutorStatus {
  SERVING("serving", "Executors that serve, on either carrier."),
  SUSPECT("suspect", "Executors with no heartbeat for `suspectAfter`."),
  DEAD("dead", "Executors with no heartbeat for `deadAfter`, which Spark has not yet removed."),
  STARTING("starting", "Executors that are starting their carriers."),
  NO_CARRIER("no carrier", "Executors that have neither carrier, and so use Spark's fetcher."),
  DEPARTED("departed", "Executors that are leaving, and the last 100 that have left.");

  private final String label;
  private final String meaning;

  ExecutorStatus(String label, String meaning) {
    this.label = label;
    this.meaning = meaning;
  }

  static ExecutorStatus of(Listing listing) {
    if (listing instanceof Listing.Ready ready) {
      return switch (ready.health()) {
        case SERVING -> SERVING;
        case SUSPECT -> SUSPECT;
        case DEAD -> DEAD;
      };
    }
    if (listing instanceof Listing.WithoutUcx) {
      return NO_CARRIER;
    }
    return listing instanceof Listing.Departed ? DEPARTED : STARTING;
  }

  public String label() {
    return label;
  }

  public String meaning() {
    return meaning;
  }
}
