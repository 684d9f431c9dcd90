package io.millrace.spark.compat;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.Aggregator;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.collection.JavaConverters;
import scala.collection.Seq;
import scala.math.Ordering;

/** Everything that differs between the versions of Spark and Scala that one jar runs on. */
public final class SparkVersion {
  private static final Constructor<?> NEW_SORTER = ExternalSorter.class.getConstructors()[0];
  private static final Method NEW_MAP_STATUS = method(MapStatus$.class, "apply").orElseThrow();
  private static final Optional<Method> ROW_CHECKSUMS =
      method(ShuffleDependency.class, "rowBasedChecksums");

  private SparkVersion() {}

  /** Spark 4.1 added a parameter. */
  @SuppressWarnings("unchecked") // The constructor is that of this class.
  public static <K, V, C> ExternalSorter<K, V, C> newSorter(
      TaskContext context,
      Option<Aggregator<K, V, C>> aggregator,
      Option<Partitioner> partitioner,
      Option<Ordering<K>> ordering,
      Serializer serializer) {
    try {
      return (ExternalSorter<K, V, C>)
          NEW_SORTER.newInstance(
              withDefaults(NEW_SORTER, context, aggregator, partitioner, ordering, serializer));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Could not call " + NEW_SORTER, e);
    }
  }

  /** Spark 4.1 added a parameter, for the checksum of the rows. */
  public static MapStatus newMapStatus(BlockManagerId location, long[] lengths, long mapId) {
    try {
      return (MapStatus)
          NEW_MAP_STATUS.invoke(
              MapStatus$.MODULE$, withDefaults(NEW_MAP_STATUS, location, lengths, mapId));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Could not call " + NEW_MAP_STATUS, e);
    }
  }

  /** Always false before Spark 4.1. */
  public static boolean hasRowChecksums(ShuffleDependency<?, ?, ?> dependency) {
    try {
      return ROW_CHECKSUMS.isPresent()
          && ((Object[]) ROW_CHECKSUMS.get().invoke(dependency)).length > 0;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Could not call " + ROW_CHECKSUMS, e);
    }
  }

  /** The known arguments, then Scala's defaults for the rest, which a companion object holds. */
  private static Object[] withDefaults(Executable callee, Object... known)
      throws ReflectiveOperationException {
    Object[] arguments = Arrays.copyOf(known, callee.getParameterCount());
    for (int i = known.length; i < arguments.length; i++) {
      boolean constructor = callee instanceof Constructor;
      Class<?> owner = callee.getDeclaringClass();
      Class<?> companion = constructor ? Class.forName(owner.getName() + "$") : owner;
      String name = constructor ? "$lessinit$greater" : callee.getName();
      arguments[i] =
          companion
              .getMethod(name + "$default$" + (i + 1))
              .invoke(companion.getField("MODULE$").get(null));
    }
    return arguments;
  }

  private static Optional<Method> method(Class<?> owner, String name) {
    return Arrays.stream(owner.getMethods()).filter(each -> each.getName().equals(name)).findAny();
  }

  /** A view of the list, through the one converter that Scala 2.12 and 2.13 share. */
  public static <T> Seq<T> seq(List<T> list) {
    return JavaConverters.asScalaBuffer(list);
  }
}
