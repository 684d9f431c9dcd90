package io.millrace.rules;

import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.ucx.Binding;
import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.config.Setting;
import io.millrace.config.Settings;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The rules, applied to one job.
 *
 * @param isOn whether the job has set this flag of Spark's
 * @param hasRpcSsl whether its Spark has TLS of its own between executors
 */
public record CarrierRules(Predicate<String> isOn, Settings settings, boolean hasRpcSsl) {
  /** Why the settings leave that carrier off on every host, if they do. */
  public Optional<String> against(CarrierKind carrier) {
    Optional<String> ruled =
        first()
            .filter(rule -> carrier == CarrierKind.UCX || rule.leavesAllToSpark())
            .map(CarrierRule::reason);
    boolean fallsBack = settings.get(Settings.FALLBACK_ENABLED);
    String forced = fallsBack ? settings.get(Settings.CARRIER) : "ucx";
    if (ruled.isPresent() || forced.equals("auto") || forced.equalsIgnoreCase(carrier.name())) {
      return ruled;
    }
    Setting<?> forcing = fallsBack ? Settings.CARRIER : Settings.FALLBACK_ENABLED;
    return Optional.of("%s is %s.".formatted(forcing.key(), settings.get(forcing)));
  }

  /** Why this host does not try UCX, if it does not. None of these is a fault. */
  public Optional<String> againstUcxHere() {
    return against(CarrierKind.UCX)
        .or(
            () ->
                asksForUcx() || RdmaPorts.anyIsActive()
                    ? Binding.absence()
                    : Optional.of(
                        "RDMA is not at hand, and the settings do not ask for UCX over TCP."));
  }

  /** Whether UCX may listen on TCP, where whoever reaches it can write into the process. */
  public boolean asksForUcx() {
    return settings.get(Settings.CARRIER).equals("ucx")
        || !settings.get(Settings.FALLBACK_ENABLED)
        || settings.get(Settings.SHARED_MEMORY)
        // An RDMA port has a colon in its name, and an interface has none.
        || settings.get(Settings.DEVICES).stream().anyMatch(device -> !device.contains(":"));
  }

  /** Whether Spark's fetcher is the right path, so that to take it is no fallback. */
  public boolean usesVendorsTls() {
    return first().filter(CarrierRule::isVendorsTls).isPresent();
  }

  private Optional<CarrierRule> first() {
    return Stream.of(CarrierRule.values())
        .filter(rule -> isOn.test(rule.key))
        .filter(
            rule -> rule != CarrierRule.AUTHENTICATION || !settings.get(Settings.TRUSTED_NETWORK))
        .filter(rule -> rule != CarrierRule.RPC_SSL_BEFORE_SPARK_4 || !hasRpcSsl)
        .findFirst();
  }
}
