package io.millrace.spark.losses;

import io.millrace.log.Loggers;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.ObjIntConsumer;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.TaskResultGetter;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.TaskSetManager;
import org.slf4j.Logger;
import scala.Enumeration;
import scala.reflect.ClassTag$;

/**
 * Hears of each fetch failure before Spark's scheduler of stages does, which forgets the blamed
 * executor's outputs without asking the {@link SchedulerHook}. A listener could come too late.
 */
final class FailureHook extends TaskResultGetter {
  private static final Logger LOG = Loggers.of(FailureHook.class);

  private final SparkEnv env;
  private final TaskResultGetter replaced;
  private final ObjIntConsumer<FetchFailed> listener;

  private FailureHook(
      SparkEnv env, TaskSchedulerImpl scheduler, ObjIntConsumer<FetchFailed> listener) {
    super(env, scheduler);
    this.env = env;
    this.replaced = scheduler.taskResultGetter();
    this.listener = listener;
  }

  /** The listener also gets the number of the stage's attempt, and holds the scheduler's lock. */
  static void install(
      SparkEnv env, TaskSchedulerImpl scheduler, ObjIntConsumer<FetchFailed> listener) {
    try {
      if (scheduler.taskResultGetter().getClass() == TaskResultGetter.class) { // Not a vendor's.
        scheduler.taskResultGetter_$eq(new FailureHook(env, scheduler, listener));
      }
    } catch (LinkageError e) {
      LOG.debug("This Spark does not let fetch failures be heard of ahead.", e);
    }
  }

  @Override
  public void enqueueFailedTask(
      TaskSetManager stage, long taskId, Enumeration.Value state, ByteBuffer reason) {
    try {
      if (isFetchFailure(reason)) {
        FetchFailed failure =
            env.closureSerializer()
                .newInstance()
                .deserialize(reason.duplicate(), ClassTag$.MODULE$.apply(FetchFailed.class));
        listener.accept(failure, stage.taskSet().stageAttemptId());
      }
    } catch (Exception | LinkageError e) { // Spark would wait for the task for ever.
      LOG.warn("This fetch failure is handled without copies.", e);
    }
    super.enqueueFailedTask(stage, taskId, state, reason);
  }

  @Override
  public void stop() {
    replaced.stop();
    super.stop();
  }

  /**
   * Java's serialization names the class after 8 bytes. Other reasons are not read here, since they
   * may hold a user's classes.
   */
  private static boolean isFetchFailure(ByteBuffer reason) {
    ByteBuffer start = reason.slice().limit(Math.min(reason.remaining(), 64));
    return StandardCharsets.ISO_8859_1
        .decode(start)
        .toString()
        .startsWith(FetchFailed.class.getName(), 8);
  }
}
