package io.millrace.spark.history;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.scheduler.SparkListenerEvent;

/**
 * The event in the log, which Spark finds by this class's name. An event that cannot be loaded
 * makes the whole log unreadable, so this is built for Java 8 and takes any fields. {@link
 * StoredSummary} says what they are.
 */
public final class MillraceSummary implements SparkListenerEvent {
  private final Map<String, JsonNode> fields = new LinkedHashMap<>();

  @JsonAnyGetter
  public Map<String, JsonNode> fields() {
    return fields;
  }

  @JsonAnySetter
  public void put(String name, JsonNode value) {
    fields.put(name, value);
  }
}
