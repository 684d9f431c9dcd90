package io.millrace.sim;

import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.ucx.Secret;
import io.millrace.config.Settings;
import io.millrace.membership.Directory;
import io.millrace.serve.BlockStore;
import io.millrace.testing.PatternBlocks;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;
import io.millrace.wire.Header;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a simulated peer is like. A test sets only what it is about. */
public final class PeerSpec {
  /** Small, so that runs are quick, yet large enough for the metadata of a full request. */
  public static final int WINDOW = 48 * 1024;

  public Set<CarrierKind> carriers = EnumSet.of(CarrierKind.UCX);
  public boolean hasFallback;
  public String application = "app";
  public @Nullable Secret secret;
  public Digest digest = new Digest(new TreeMap<>(Map.of("the UCX version", "1.18.1")));
  public int protocolVersion = Header.VERSION;
  public BlockStore store = new PatternBlocks();
  public Settings settings = Settings.defaults();
  public Duration slowestRead = Duration.ofMillis(2);
  public @Nullable Directory directory;
  public @Nullable Bytes address;

  /** The fewest that the settings allow: two to serve with and five to fetch with. */
  public int windows = 7;
}
