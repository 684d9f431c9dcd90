package io.millrace.spark.history;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.millrace.spark.compat.Support;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.status.AppHistoryServerPlugin;
import org.apache.spark.status.ElementTrackingStore;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.util.kvstore.KVIndex;
import scala.collection.immutable.List$;
import scala.collection.immutable.Seq;

/**
 * Gives the history server the tab, where Millrace runs. It is built for Java 8, since the server
 * loads it for every log.
 */
public final class HistoryPlugin implements AppHistoryServerPlugin {
  static final String KEY = "millrace";

  /** The last summary, in the server's store, which may be on disk. */
  public static final class Kept {
    public final MillraceSummary summary;

    @JsonCreator
    public Kept(@JsonProperty("summary") MillraceSummary summary) {
      this.summary = summary;
    }

    @KVIndex
    public String key() {
      return KEY;
    }
  }

  /** Scala 2.13 calls for this return type, and the compiler's bridge has that of 2.12. */
  @Override
  public Seq<SparkListener> createListeners(SparkConf conf, ElementTrackingStore store) {
    SparkListener keeper =
        new SparkListener() {
          @Override
          @SuppressWarnings("PatternMatchingInstanceof") // Java 8 has none.
          public void onOtherEvent(SparkListenerEvent event) {
            if (event instanceof MillraceSummary) {
              store.write(new Kept((MillraceSummary) event));
            }
          }
        };
    return List$.MODULE$.<SparkListener>empty().$colon$colon(keeper);
  }

  @Override
  public void setupUI(SparkUI ui) {
    if (!Support.obstacle().isPresent()) {
      HistoryTab.attach(ui);
    }
  }
}
