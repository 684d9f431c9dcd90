package io.millrace.membership;

import io.millrace.api.PublicApi;

/** What a directory knows of a name. */
@PublicApi
public sealed interface Listing {

  /** The peer serves, on the carriers that its descriptor names. */
  record Ready(Descriptor descriptor, Health health) implements Listing {}

  /** The peer is unknown or still starting, so it is worth asking again. */
  record NotReady() implements Listing {}

  /** The peer is draining, or has left. */
  record Departed() implements Listing {}

  /** The peer runs, but has neither UCX nor another carrier. */
  record WithoutUcx(String reason) implements Listing {}
}
