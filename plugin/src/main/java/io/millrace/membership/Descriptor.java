package io.millrace.membership;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValueFactory;
import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.config.Settings;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;
import io.millrace.wire.Limits;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a peer publishes so that others can reach it.
 *
 * @param name the peer's name; in Spark, the executor id
 * @param host where it runs
 * @param incarnation a random number, new for each start
 * @param address its UCX worker address, in Base64; empty if it has no UCX
 * @param nettyPort where its Netty carrier listens on {@code host}; 0 if it has none
 */
@PublicApi
public record Descriptor(
    String name,
    String host,
    long incarnation,
    int protocolVersion,
    String address,
    Digest digest,
    int nettyPort) {

  public Descriptor {
    int bytes = Base64.getDecoder().decode(address).length;
    if (bytes > Limits.ADDRESS_BYTES) {
      throw new IllegalArgumentException(
          "The UCX address of %s has %d bytes, and may have %d; use fewer devices."
              .formatted(name, bytes, Limits.ADDRESS_BYTES));
    }
  }

  /**
   * Reads what {@link #toJson} wrote.
   *
   * @throws IllegalArgumentException if the text is not a descriptor
   */
  public static Descriptor fromJson(String text) {
    try {
      Config json =
          ConfigFactory.parseString(
              text, ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));
      SortedMap<String, String> digest = new TreeMap<>();
      json.getObject("digest").unwrapped().forEach((k, v) -> digest.put(k, String.valueOf(v)));
      return new Descriptor(
          json.getString("name"),
          json.getString("host"),
          Long.parseLong(json.getString("incarnation")),
          json.getInt("protocolVersion"),
          json.getString("address"),
          new Digest(digest),
          json.hasPath("nettyPort") ? json.getInt("nettyPort") : 0);
    } catch (ConfigException e) {
      // The parser's message starts with a place in the text, which is always its one line.
      throw new IllegalArgumentException(
          "Not a descriptor: " + String.valueOf(e.getMessage()).replaceFirst("^String: 1: ", ""),
          e);
    }
  }

  /** One line of JSON, for a peer list. */
  public String toJson() {
    return ConfigValueFactory.fromMap(
            Map.of(
                "name",
                name,
                "host",
                host,
                "incarnation",
                // As text, since tools that read JSON round a number of 64 bits.
                Long.toString(incarnation),
                "protocolVersion",
                protocolVersion,
                "address",
                address,
                "digest",
                digest.entries(),
                "nettyPort",
                nettyPort))
        .render(ConfigRenderOptions.concise());
  }

  @Internal
  public Descriptor withoutUcx() {
    Digest shared = digest.only(Settings.WINDOW_SIZE.key());
    return new Descriptor(name, host, incarnation, protocolVersion, "", shared, nettyPort);
  }

  @Internal
  public Bytes addressBytes() {
    return new Bytes(Base64.getDecoder().decode(address));
  }

  /** Why we must not connect to that peer, with both values; empty if we may. */
  public Optional<String> mismatchWith(Descriptor peer) {
    if (protocolVersion != peer.protocolVersion) {
      return Optional.of(
          "the protocol version is %d there and %d here"
              .formatted(peer.protocolVersion, protocolVersion));
    }
    return digest.differenceFrom(peer.digest);
  }
}
