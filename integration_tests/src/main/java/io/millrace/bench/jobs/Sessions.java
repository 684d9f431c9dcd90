package io.millrace.bench.jobs;

import java.util.EnumMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** A session for each workload, since their tables' names and their SQL settings differ. */
final class Sessions {
  private final SparkSession root;
  private final Map<Workload, SparkSession> sessions = new EnumMap<>(Workload.class);

  Sessions(SparkSession root) {
    this.root = root;
  }

  SparkSession of(Job job) {
    SparkSession spark = sessions.computeIfAbsent(job.workload(), unused -> open(job));
    SparkSession.setActiveSession(spark);
    return spark;
  }

  private SparkSession open(Job job) {
    SparkSession spark = root.newSession();
    SparkConf given = root.sparkContext().conf();
    job.workload().settings().forEach((key, value) -> spark.conf().set(key, given.get(key, value)));
    job.inputs().open(job.workload(), spark);
    return spark;
  }
}
