package io.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Fails any test during which an error is logged that the test did not {@link #take}. */
public final class LogWatcher implements BeforeEachCallback, AfterEachCallback {
  private static final Queue<ILoggingEvent> EVENTS = new ConcurrentLinkedQueue<>();

  static {
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            EVENTS.add(event);
          }
        };
    appender.start();
    ((Logger) LoggerFactory.getLogger("io.millrace")).addAppender(appender);
  }

  /** Removes and returns the messages that were logged at a level, such as "ERROR". */
  public static List<String> take(String level) {
    List<ILoggingEvent> found =
        EVENTS.stream().filter(event -> event.getLevel().equals(Level.valueOf(level))).toList();
    EVENTS.removeAll(new HashSet<>(found));
    return found.stream().map(ILoggingEvent::getFormattedMessage).toList();
  }

  public static void clear() {
    EVENTS.clear();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    clear();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    assertThat(take("ERROR")).as("errors in the log").isEmpty();
  }
}
