package io.millrace.spark.losses;

import io.millrace.log.Loggers;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.shuffle.api.ShuffleDriverComponents;
import org.slf4j.Logger;

/**
 * The way into Spark's scheduler. At each loss, and before it acts, that asks whether shuffles are
 * stored reliably. It asks from two places, which need different answers:
 *
 * <ul>
 *   <li>A running map stage's task set, which on "no" runs the executor's finished tasks again.
 *   <li>The scheduler of stages, which on "no" forgets the outputs that are listed at the executor.
 *       Those with a copy are moved first, and the answer is "no", for the rest.
 * </ul>
 */
final class SchedulerHook implements ShuffleDriverComponents {
  private static final String QUESTION = "supportsReliableStorage";
  private static final String TASK_SET = "org.apache.spark.scheduler.TaskSetManager";
  private static final String STAGES = "org.apache.spark.scheduler.DAGScheduler";
  private static final Logger LOG = Loggers.of(SchedulerHook.class);

  interface Losses {
    boolean mayKeepFinishedTasks();

    void rescueOutputs();
  }

  private final ShuffleDriverComponents sparks;
  private final Losses losses;

  private SchedulerHook(ShuffleDriverComponents sparks, Losses losses) {
    this.sparks = sparks;
    this.losses = losses;
  }

  /**
   * Wraps what the context has. A storage plugin of ours would do the same, but its name would
   * reach every executor's settings.
   *
   * @return why this Spark cannot be hooked, if so
   */
  static Optional<String> install(SparkContext context, Losses losses) {
    try {
      for (String caller : List.of(TASK_SET, STAGES)) {
        if (!asks(caller)) {
          return Optional.of("%s does not call %s in this Spark.".formatted(caller, QUESTION));
        }
      }
      Field field = SparkContext.class.getDeclaredField("_shuffleDriverComponents");
      field.setAccessible(true);
      field.set(context, new SchedulerHook(context.shuffleDriverComponents(), losses));
      return Optional.empty();
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      return Optional.of("This Spark's scheduler cannot be told of them: " + e);
    }
  }

  static boolean asks(String className) throws IOException {
    String resource = "/" + className.replace('.', '/') + ".class";
    try (InputStream code = SparkContext.class.getResourceAsStream(resource)) {
      return code != null
          && new String(code.readAllBytes(), StandardCharsets.ISO_8859_1).contains(QUESTION);
    }
  }

  @Override
  public boolean supportsReliableStorage() {
    String caller =
        StackWalker.getInstance()
            .walk(frames -> frames.skip(1).findFirst())
            .orElseThrow()
            .getClassName();
    try {
      if (caller.equals(TASK_SET)) {
        return losses.mayKeepFinishedTasks();
      } else if (caller.equals(STAGES)) {
        losses.rescueOutputs();
      }
    } catch (RuntimeException | LinkageError e) { // It would end the application.
      LOG.warn("This loss of an executor is handled without copies.", e);
    }
    return sparks.supportsReliableStorage();
  }

  @Override
  public Map<String, String> initializeApplication() {
    return sparks.initializeApplication();
  }

  @Override
  public void cleanupApplication() {
    sparks.cleanupApplication();
  }

  @Override
  public void registerShuffle(int shuffleId) {
    sparks.registerShuffle(shuffleId);
  }

  @Override
  public void removeShuffle(int shuffleId, boolean blocking) {
    sparks.removeShuffle(shuffleId, blocking);
  }
}
