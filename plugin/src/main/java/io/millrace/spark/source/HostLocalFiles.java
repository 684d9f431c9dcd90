package io.millrace.spark.source;

import io.millrace.serve.BlockStore;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.HostLocalDirManager;
import scala.Option;
import scala.runtime.BoxedUnit;

/** Finds the files of the other executors on this host, as Spark does. */
final class HostLocalFiles {
  /** Spark's client gives up after its own network timeout, long before this. */
  private static final Duration NO_LIMIT = Duration.ofDays(1);

  private HostLocalFiles() {}

  static BlockStore storeOf(ExecutorBlocks held, ReadTask task) {
    HostLocalDirManager known = SparkEnv.get().blockManager().hostLocalDirManager().get();
    Option<String[]> cached = known.getCachedHostLocalDirsFor(held.holder().executorId());
    String[] directories = cached.isDefined() ? cached.get() : ask(known, held, task);
    return task.executor().files().under(directories, held.ids());
  }

  private static String[] ask(HostLocalDirManager known, ExecutorBlocks held, ReadTask task) {
    BlockManagerId holder = held.holder();
    CompletableFuture<String[]> directories = new CompletableFuture<>();
    known.getHostLocalDirs(
        holder.host(),
        holder.port(),
        new String[] {holder.executorId()},
        reply -> {
          try {
            directories.complete(reply.get().apply(holder.executorId()));
          } catch (Throwable e) {
            directories.completeExceptionally(e);
          }
          return BoxedUnit.UNIT;
        });
    try {
      return task.await(directories, NO_LIMIT).orElseThrow();
    } catch (ExecutionException e) {
      task.checkAlive();
      String message =
          "Could not learn where executor %s keeps its files: %s"
              .formatted(holder.executorId(), e.getCause());
      throw held.blocks().get(0).fetchFailed(message, e.getCause());
    }
  }
}
