package io.millrace.spark.compat;

import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.package$;

/** Where Millrace runs. It is built for Java 8, and asked before any other class is loaded. */
public final class Support {
  /**
   * A newer Spark may link and still give wrong answers, as 4.1 would with a writer that knows
   * nothing of its row checksums.
   */
  private static final Pattern SPARKS = Pattern.compile("(3\\.5|4\\.[0-3])\\.");

  private static final int OLDEST_JAVA = 17;

  private static final Optional<String> OBSTACLE = findObstacle();

  private Support() {}

  /** Why Millrace cannot run in this process, if so. */
  public static Optional<String> obstacle() {
    return OBSTACLE;
  }

  private static Optional<String> findObstacle() {
    String spark = package$.MODULE$.SPARK_VERSION();
    String java = System.getProperty("java.specification.version").replaceFirst("^1\\.", "");
    if (!SPARKS.matcher(spark).lookingAt()) {
      return Optional.of("This Millrace runs on Spark 3.5 to 4.3, not on Spark " + spark + ".");
    } else if (Integer.parseInt(java) < OLDEST_JAVA) {
      return Optional.of(
          "Millrace needs Java " + OLDEST_JAVA + " or later, and this is Java " + java + ".");
    }
    return Optional.empty();
  }
}
