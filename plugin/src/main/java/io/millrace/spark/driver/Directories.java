package io.millrace.spark.driver;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Settings;
import io.millrace.connection.Carrier;
import io.millrace.fabric.Binding;
import io.millrace.log.Loggers;
import io.millrace.loop.Clock;
import io.millrace.membership.Changes;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Phase;
import io.millrace.membership.Registry;
import io.millrace.spark.report.Ledger;
import io.millrace.spark.report.Report;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.spark.rpc.RpcEnv;
import org.slf4j.Logger;

/** The driver's directories, one for each carrier, and its answers to executors. */
public final class Directories {
  private static final Logger LOG = Loggers.of(Directories.class);
  private static final int REASONS_KEPT = 100;

  private final Map<Carrier, Registry> registries = new EnumMap<>(Carrier.class);
  private final Map<Carrier, Snapshots> snapshots = new EnumMap<>(Carrier.class);
  private final Set<String> reasonsSeen = new HashSet<>();

  public Directories(Settings settings) {
    for (Carrier carrier : Carrier.values()) {
      registries.put(carrier, new Registry(settings, Clock.SYSTEM));
      snapshots.put(carrier, new Snapshots(of(carrier), Clock.SYSTEM));
    }
  }

  public Registry of(Carrier carrier) {
    return requireNonNull(registries.get(carrier));
  }

  /** Starts to answer executors, and to pass their reports to the ledger. */
  public void listen(RpcEnv rpc, Ledger ledger) {
    for (String name :
        List.of(DriverEndpoint.REPORTS, DriverEndpoint.CHANGES, DriverEndpoint.DIRECTORY)) {
      rpc.setupEndpoint(name, new DriverEndpoint(rpc, message -> answer(message, ledger)));
    }
  }

  /** Those that any directory has heard of, and that have not left. */
  Set<String> names() {
    Set<String> names = new HashSet<>();
    registries.values().forEach(registry -> names.addAll(registry.names()));
    return names;
  }

  void remove(String executor) {
    registries.values().forEach(registry -> registry.remove(executor));
  }

  private Object answer(String[] words, Ledger ledger) {
    return switch (Request.valueOf(words[0])) {
      case PUBLISH -> of(Carrier.valueOf(words[1])).publish(Descriptor.fromJson(words[2])).join();
      case ANNOUNCE -> announce(words[1], Long.parseLong(words[2]), Phase.valueOf(words[3]));
      case LOOKUP -> lookUp(Carrier.valueOf(words[1]), words[2]);
      case CHANGES ->
          requireNonNull(snapshots.get(Carrier.valueOf(words[1])))
              .changesSince(Long.parseLong(words[2]));
      case WITHOUT -> without(Carrier.valueOf(words[1]), words[2], words[3]);
      case REPORT -> {
        ledger.accept(
            words[1], words[2], Report.fromWords(List.of(words).subList(3, words.length)));
        yield Long.toString(ledger.pause().toMillis());
      }
    };
  }

  private boolean announce(String executor, long incarnation, Phase phase) {
    registries.values().forEach(registry -> registry.announce(executor, incarnation, phase));
    return true;
  }

  private byte[] lookUp(Carrier carrier, String executor) {
    return ListingBytes.encode(
        new Changes(0, false, Map.of(executor, of(carrier).lookup(executor).join())));
  }

  private boolean without(Carrier carrier, String executor, String reason) {
    of(carrier).publishWithoutUcx(executor, reason);
    if (reasonsSeen.size() < REASONS_KEPT && reasonsSeen.add(reason)) {
      BiConsumer<String, Object[]> log = Binding.isAbsence(reason) ? LOG::info : LOG::warn;
      log.accept(
          "Executor {} cannot use {}, nor can any other with the same cause: {}",
          new Object[] {executor, carrier.words(), reason});
    }
    return true;
  }
}
