package io.millrace.tools.logs;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The events of a line, without the fields that nobody needs: one plan may fill the heap. */
final class Events {
  static final String PLAN = "sparkPlanInfo";

  private static final String EVENT = "Event";
  private static final int DEEPEST_PLAN = 100_000;
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(DEEPEST_PLAN).build())
              .build());

  private static final Set<String> KEPT =
      Set.of(
          "Event",
          "Spark Version",
          "App ID",
          "App Name",
          "Timestamp",
          "Spark Properties",
          "modifiedConfigs",
          "Java Version",
          "Rollover Number",
          "time",
          "executionId",
          "Job ID",
          "Submission Time",
          "Completion Time",
          "Stage ID",
          "Stage Name",
          "Number of Tasks",
          "Stage Attempt ID",
          "Reason",
          "Task Metrics",
          "Speculative",
          "RDD ID",
          "ID",
          "Partition ID",
          "Launch Time",
          "Finish Time",
          "Scope",
          "Name",
          "total",
          "sparkBytesRead");
  private static final Set<String> ARRAYS = Set.of("RDD Info", "Accumulables");

  /** What is slimmed in turn, by its parent. A task's own accumulators are most of a log. */
  private static final Map<String, Set<String>> ENTERED =
      Map.of(
          EVENT,
          Set.of("Task Info", "Task End Reason", "Stage Info", "JVM Information"),
          "Stage Info",
          ARRAYS);

  /** Any other accumulator may hold megabytes. */
  private static final Set<String> VALUED = Set.of(Stage.DATA_SIZE, Stage.SORT_TIME);

  private Events() {}

  /** Returns false if the line holds anything but whole events. */
  static boolean read(InputStream line, Consumer<JsonNode> consumer) {
    try (JsonParser parser = JSON.createParser(line)) {
      while (parser.nextToken() != null) {
        JsonNode event = slim(parser, EVENT);
        if (!event.path(EVENT).isTextual()) {
          return false;
        }
        consumer.accept(event);
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Spark puts JSON into some strings. Anything else there counts as nothing. */
  static JsonNode inside(JsonNode text) {
    try {
      return JSON.readTree(text.asText());
    } catch (IOException e) {
      return JSON.missingNode();
    }
  }

  private static JsonNode slim(JsonParser parser, String parent) throws IOException {
    if (parser.isExpectedStartArrayToken() && ARRAYS.contains(parent)) {
      var array = JSON.createArrayNode();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        array.add(slim(parser, ""));
      }
      return array;
    }
    if (!parser.isExpectedStartObjectToken()) {
      parser.skipChildren();
      return JSON.nullNode();
    }
    ObjectNode object = JSON.createObjectNode();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (KEPT.contains(name)
          || (name.equals("Value") && VALUED.contains(object.path("Name").asText()))) {
        object.set(name, JSON.readTree(parser));
      } else if (name.equals(PLAN)) {
        Plans.flatten(parser, object.putArray(PLAN));
      } else if (ENTERED.getOrDefault(parent, Set.of()).contains(name)) {
        object.set(name, slim(parser, name));
      } else {
        parser.skipChildren();
      }
    }
    return object;
  }
}
