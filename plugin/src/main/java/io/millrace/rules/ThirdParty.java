package io.millrace.rules;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The well-known products that need the shuffle manager's place, so that Millrace cannot have it.
 */
public enum ThirdParty {
  // The engines come first, since Gluten has a manager for Celeborn.
  COMET("Comet", true, "comet"),
  GLUTEN("Gluten", true, "gluten|columnarshufflemanager"),
  RAPIDS("RAPIDS", true, "com\\.nvidia\\.spark"),
  PHOTON("Photon", true, "photon"),
  CELEBORN("Celeborn", false, "celeborn"),
  UNIFFLE("Uniffle", false, "uniffle|rssshufflemanager");

  private final String title;
  private final boolean engine;
  private final String inClassName;

  ThirdParty(String title, boolean engine, String inClassName) {
    this.title = title;
    this.engine = engine;
    this.inClassName = inClassName;
  }

  /**
   * By a job's shuffle manager, plugins or extensions: an engine may run with Spark's manager too.
   */
  public static Optional<ThirdParty> of(Map<String, String> configuration) {
    String classes =
        Stream.of(
                Manager.KEY,
                "spark.plugins",
                SqlExtensions.KEY,
                "spark.databricks.clusterUsageTags.runtimeEngine",
                "spark.databricks.clusterUsageTags.effectiveSparkVersion")
            .map(key -> configuration.getOrDefault(key, "").toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(","));
    return Stream.of(values())
        .filter(each -> classes.matches("(?s).*(" + each.inClassName + ").*"))
        .findFirst();
  }

  /** Whether it replaces Spark's operators too, and not only its shuffle. */
  public boolean isEngine() {
    return engine;
  }

  @Override
  public String toString() {
    return title;
  }
}
