package io.millrace.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A made-up event log, with only the fields that the commands read. */
final class Log {
  final List<String> lines = new ArrayList<>();
  private long now = 1_700_000_000_000L;
  private int stages;

  /** {@code settings} are the members of a JSON object. Single quotes stand for double ones. */
  Log(String id, String settings) {
    add("'SparkListenerLogStart','Spark Version':'3.5.5'");
    add("'SparkListenerEnvironmentUpdate','Spark Properties':{" + settings + "}");
    add("'SparkListenerApplicationStart','App Name':'a\\u001b[2Jb','App ID':'" + id + "'");
  }

  /** A job of one stage and one task, after an idle minute. */
  Log job(String name, long millis, long rows, String metrics) {
    return job(name, millis, rows, metrics, 0);
  }

  /** {@code plainBytes} is the size of the SQL rows that it shuffles. */
  Log job(String name, long millis, long rows, String metrics, long plainBytes) {
    int id = stages++;
    now += 60_000;
    add("'SparkListenerJobStart','Job ID':%d,'Submission Time':%d".formatted(id, now));
    add(
        ("'SparkListenerTaskEnd','Stage ID':%d,'Task End Reason':{'Reason':'Success'},"
                + "'Task Info':{'Partition ID':0,'Launch Time':%d,'Finish Time':%d},'Task Metrics':"
                + "{'Executor Run Time':%d,'Input Metrics':{'Records Read':%d}%s}")
            .formatted(id, now, now + millis, millis, rows, metrics));
    add(
        ("'SparkListenerStageCompleted','Stage Info':{'Stage ID':%d,'Stage Name':'%s',"
                + "'Accumulables':[{'Name':'data size','Value':'%d'}]}")
            .formatted(id, name, plainBytes));
    now += millis;
    return add("'SparkListenerJobEnd','Job ID':%d,'Completion Time':%d".formatted(id, now));
  }

  /** The last task succeeds once more, as when its output was lost. */
  Log recomputed() {
    lines.add(lines.get(lines.size() - 3));
    return this;
  }

  static String writes(long bytes, long millis) {
    return writes(bytes, millis, 0);
  }

  static String writes(long bytes, long millis, long records) {
    return (",'Shuffle Write Metrics':{'Shuffle Bytes Written':%d,'Shuffle Write Time':%d,"
            + "'Shuffle Records Written':%d}")
        .formatted(bytes, millis * 1_000_000, records);
  }

  static String reads(long bytes, long blocks) {
    return ",'Shuffle Read Metrics':{'Remote Bytes Read':%d,'Remote Blocks Fetched':%d}"
        .formatted(bytes, blocks);
  }

  Log add(String event) {
    lines.add(("{'Event':" + event + "}").replace('\'', '"'));
    return this;
  }

  Log end() {
    return add("'SparkListenerApplicationEnd','Timestamp':" + now);
  }

  Path write(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.write(file, lines);
  }
}
