package io.millrace.spark.compat;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.collection.JavaConverters;
import scala.collection.Seq;
import scala.math.Ordering;

/** Everything that differs between the versions of Spark and Scala that one jar runs on. */
public final class SparkVersion {
  private SparkVersion() {}

  /** A sorter for a reader. Spark 4.1 added a parameter, which is left at its default. */
  @SuppressWarnings("unchecked") // The constructor is that of this class.
  public static <K, C> ExternalSorter<K, C, C> newSorter(
      TaskContext context, Ordering<K> ordering, Serializer serializer) {
    Constructor<?> constructor = ExternalSorter.class.getConstructors()[0];
    Object[] known = {context, Option.empty(), Option.empty(), Option.apply(ordering), serializer};
    Object[] arguments = Arrays.copyOf(known, constructor.getParameterCount());
    try {
      for (int i = known.length; i < arguments.length; i++) {
        Class<?> companion = Class.forName(ExternalSorter.class.getName() + "$");
        arguments[i] =
            companion
                .getMethod("$lessinit$greater$default$" + (i + 1))
                .invoke(companion.getField("MODULE$").get(null));
      }
      return (ExternalSorter<K, C, C>) constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Could not make Spark's sorter with " + constructor, e);
    }
  }

  /** A view of the list, through the one converter that Scala 2.12 and 2.13 share. */
  public static <T> Seq<T> seq(List<T> list) {
    return JavaConverters.asScalaBuffer(list);
  }
}
