package io.millrace.carrier.ucx.jucx;

/** What two workers tell each other over shared memory, beneath Millrace's protocol. */
enum Signal {
  /** The sender's worker address. */
  ADDRESS(1),
  /** The number of a rendezvous whose window stayed intact until it had been read. */
  INTACT(2);

  /** The id of its active message. */
  final int id;

  Signal(int id) {
    this.id = id;
  }
}
