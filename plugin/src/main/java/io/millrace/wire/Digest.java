package io.millrace.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/** What must be equal on two peers before they connect. UCX may crash if any of it differs. */
@PublicApi
public record Digest(SortedMap<String, String> entries) {

  public Digest {
    entries = Collections.unmodifiableSortedMap(new TreeMap<>(entries));
  }

  /** Names each entry that differs, with both values; empty if the two match. */
  public Optional<String> differenceFrom(Digest peer) {
    Set<String> names = new TreeSet<>(entries.keySet());
    names.addAll(peer.entries.keySet());
    return names.stream()
        .filter(name -> !Objects.equals(entries.get(name), peer.entries.get(name)))
        .map(name -> "%s is %s there and %s here".formatted(name, peer.value(name), value(name)))
        .reduce((first, second) -> first + ", " + second);
  }

  /** The one entry, or none. */
  @Internal
  public Digest only(String name) {
    return new Digest(entries.subMap(name, name + '\0'));
  }

  /** A short form for the handshake, which only tests for equality. */
  public String fingerprint() {
    return UUID.nameUUIDFromBytes(entries.toString().getBytes(UTF_8)).toString();
  }

  private String value(String name) {
    return entries.getOrDefault(name, "not set");
  }
}
