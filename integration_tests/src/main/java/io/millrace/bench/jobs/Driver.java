package io.millrace.bench.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.spark.UcxShuffleManager;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The process of one variant's driver. It reads lines of JSON, a {@link Setup} and then jobs, and
 * answers each with a marked line. It ends when its input does.
 */
final class Driver {
  static final ObjectMapper JSON = new ObjectMapper();
  static final String MARK = "millrace-bench ";
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  record Setup(Map<String, String> settings, int executors) {}

  private final Sessions sessions;
  private final SparkContext context;
  private int cleanedShuffles;

  private Driver(Setup setup) throws IOException, InterruptedException {
    SparkConf conf = new SparkConf();
    setup.settings().forEach(conf::set);
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    sessions = new Sessions(spark);
    context = spark.sparkContext();
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!context.isLocal() && context.getExecutorIds().size() < setup.executors()) {
      if (Instant.now().isAfter(deadline) || context.isStopped()) {
        throw new IOException(
            "%s did not get %d executors. All variants run at once, so give each its share, as with --conf spark.cores.max=N."
                .formatted(context.appName(), setup.executors()));
      }
      Thread.sleep(100);
    }
  }

  public static void main(String[] arguments) {
    int status = 1;
    try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      Driver driver = new Driver(JSON.readValue(input.readLine(), Setup.class));
      answer(driver.context.version());
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        answer(driver.measure(JSON.readValue(line, Job.class)));
      }
      status = 0;
    } catch (Exception e) {
      e.printStackTrace(System.err);
    } finally {
      if (SparkSession.getDefaultSession().isDefined()) {
        SparkSession.getDefaultSession().get().stop();
      }
      System.exit(status);
    }
  }

  private static void answer(Object value) throws IOException {
    System.out.println(MARK + JSON.writeValueAsString(value));
  }

  private Sample measure(Job job) throws TimeoutException {
    SparkSession spark = sessions.of(job);
    TaskTotals totals = new TaskTotals();
    context.listenerBus().waitUntilEmpty(PATIENCE.toMillis());
    context.addSparkListener(totals);
    long start = System.nanoTime();
    String answer = job.run(spark);
    double seconds = (System.nanoTime() - start) / 1e9;
    context.listenerBus().waitUntilEmpty(PATIENCE.toMillis());
    context.removeSparkListener(totals);
    deleteShuffles();
    return totals.sample(answer, seconds, transport());
  }

  /** Now, or Spark's cleaner and the kernel's write-back would run in another variant's turn. */
  private void deleteShuffles() {
    for (int next = context.newShuffleId(); cleanedShuffles <= next; cleanedShuffles++) {
      context.cleaner().get().doCleanupShuffle(cleanedShuffles, true);
    }
  }

  private String transport() {
    if (!(SparkEnv.get().shuffleManager() instanceof UcxShuffleManager)) {
      return "netty";
    }
    int tasks = context.defaultParallelism();
    return String.join(
        " ",
        new TreeSet<>(
            JavaSparkContext.fromSparkContext(context)
                .parallelize(Collections.nCopies(tasks, 0), tasks)
                .flatMap(unused -> transportsOfThisExecutor())
                .collect()));
  }

  private static Iterator<String> transportsOfThisExecutor() {
    return ((UcxShuffleManager) SparkEnv.get().shuffleManager())
        .transportState().stream().flatMap(state -> state.transports().stream()).iterator();
  }
}
