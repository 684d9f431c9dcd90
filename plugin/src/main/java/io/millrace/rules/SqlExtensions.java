package io.millrace.rules;

import java.util.Arrays;
import java.util.List;

/** Spark's list of SQL extensions, to which the manager adds one. */
public final class SqlExtensions {
  public static final String KEY = "spark.sql.extensions";

  /** By name, since a job may lack Spark SQL. */
  private static final String OURS = "io.millrace.spark.SqlExtension";

  private SqlExtensions() {}

  /** Ours comes first, so that its rule runs last. */
  public static String withOurs(String list) {
    List<String> users = users(list);
    return users.isEmpty() ? OURS : OURS + "," + String.join(",", users);
  }

  /** All but ours. */
  public static List<String> users(String list) {
    return Arrays.stream(list.split(","))
        .map(String::strip)
        .filter(name -> !name.isEmpty() && !name.equals(OURS))
        .toList();
  }
}
