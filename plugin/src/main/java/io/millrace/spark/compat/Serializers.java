package io.millrace.spark.compat;

import org.apache.spark.serializer.Serializer;

/**
 * Recognises the serializers whose formats Millrace knows. It goes by name: a subclass may have
 * another format, and Spark SQL need not be on the class path.
 */
public final class Serializers {
  private Serializers() {}

  public static boolean isSql(Serializer serializer) {
    return serializer
        .getClass()
        .getName()
        .equals("org.apache.spark.sql.execution.UnsafeRowSerializer");
  }

  public static boolean isJava(Serializer serializer) {
    return serializer.getClass().getName().equals("org.apache.spark.serializer.JavaSerializer");
  }
}
