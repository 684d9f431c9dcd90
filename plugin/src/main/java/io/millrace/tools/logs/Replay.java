package io.millrace.tools.logs;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Gathers an application from its events. It keeps sums for each stage, and no task. */
final class Replay {
  private static final String SQL = "org.apache.spark.sql.execution.ui.SparkListenerSQL";
  private static final String SUMMARY = "io.millrace.spark.history.MillraceSummary";

  /** The attempts of an application share its id, but not its start. */
  record Run(String id, long startMillis) {}

  private final Stages stages = new Stages();
  private final Plans plans = new Plans();
  private final Map<String, String> settings = new TreeMap<>();
  private final Map<String, Long> millrace = new TreeMap<>();
  private final Map<String, Long> fallbacks = new TreeMap<>();
  private final Map<String, Long> startedAt = new HashMap<>();
  private final List<Span> busy = new ArrayList<>();
  private final Set<Run> runs = new HashSet<>();
  private String id = "";
  private String name = "";
  private String sparkVersion = "";
  private String javaVersion = "";
  private long events;
  private long rollovers;
  private boolean lacksFiles;
  private boolean hasSettings;
  private boolean ended;

  void accept(JsonNode event) {
    events++;
    switch (event.path("Event").asText()) {
      case "SparkListenerLogStart" -> sparkVersion = event.path("Spark Version").asText();
      case "SparkListenerApplicationStart" -> {
        id = event.path("App ID").asText();
        name = event.path("App Name").asText();
        runs.add(new Run(id, event.path("Timestamp").asLong()));
      }
      case "SparkListenerApplicationEnd" -> ended = true;
      case "DBCEventLoggingListenerMetadata" -> {
        sparkVersion = event.path("Spark Version").asText();
        lacksFiles |= event.path("Rollover Number").asLong(rollovers) > rollovers++;
      }
      case "SparkListenerEnvironmentUpdate" -> {
        javaVersion = event.path("JVM Information").path("Java Version").asText();
        addSettings(event.path("Spark Properties"), "");
        hasSettings = true;
      }
      case "SparkListenerJobStart" ->
          startedAt.put("job " + event.path("Job ID"), event.path("Submission Time").asLong());
      case "SparkListenerJobEnd" ->
          end("job " + event.path("Job ID"), event.path("Completion Time"));
      case SQL + "ExecutionStart" -> {
        startedAt.put("query " + event.path("executionId"), event.path("time").asLong());
        addSettings(event.path("modifiedConfigs"), "spark.sql.");
        plans.add(event.path("executionId").asLong(), event.path(Events.PLAN));
      }
      case SQL + "AdaptiveExecutionUpdate" ->
          plans.add(event.path("executionId").asLong(), event.path(Events.PLAN));
      case SQL + "ExecutionEnd" -> {
        end("query " + event.path("executionId"), event.path("time"));
        plans.remove(event.path("executionId").asLong());
      }
      case "SparkListenerStageSubmitted" -> stages.submitted(event.path("Stage Info"), plans);
      case "SparkListenerStageCompleted" -> stages.completed(event.path("Stage Info"), plans);
      case "SparkListenerTaskEnd" -> stages.taskEnded(event);
      case SUMMARY -> summarise(event.path("total"));
      default -> {}
    }
  }

  long events() {
    return events;
  }

  /** As a tar of logs does, or files that were joined. */
  boolean hasSeveralRuns() {
    return runs.size() > 1;
  }

  /** Empty if the log does not say when it started. */
  Optional<Run> run() {
    return runs.stream().filter(run -> run.startMillis() > 0).findAny();
  }

  Application finish(EventLog log, List<String> damage) {
    List<String> gaps = new ArrayList<>(damage);
    if (!log.whole() || lacksFiles) {
      gaps.add("Some of its files are missing or compacted, so it lacks jobs.");
    } else if (!ended && damage.isEmpty()) {
      gaps.add("It ends before its application does.");
    }
    if (!hasSettings && !stages.ran().isEmpty()) {
      gaps.add("It lacks its settings, so it is taken to have run on stock Spark.");
    }
    List<Stage> ran = stages.ran();
    return new Application(
        log.place(),
        id.isEmpty() ? log.place().replaceFirst(".*/", "") : id,
        name,
        sparkVersion,
        javaVersion,
        settings,
        ran,
        Span.covered(Stream.concat(busy.stream(), ran.stream().flatMap(Stage::spans))),
        Span.covered(ran.stream().flatMap(Stage::spans)),
        millrace,
        fallbacks,
        gaps);
  }

  /** Spark drops events under load. Of a job that lacks its start or end, only the stages count. */
  private void end(String work, JsonNode time) {
    Long start = startedAt.remove(work);
    if (start != null && start > 0) {
      busy.add(new Span(start, time.asLong()));
    }
  }

  /** A session may set any key, but only those of SQL have an effect then. */
  private void addSettings(JsonNode some, String prefix) {
    some.properties().stream()
        .filter(each -> each.getKey().startsWith(prefix))
        .forEach(each -> settings.put(each.getKey(), each.getValue().asText()));
  }

  private void summarise(JsonNode total) {
    total
        .path("metrics")
        .fields()
        .forEachRemaining(each -> millrace.put(each.getKey(), each.getValue().asLong()));
    for (JsonNode some : total.path("fallbacks")) {
      fallbacks.put(some.path("reason").asText(), some.path("count").asLong());
    }
  }
}
