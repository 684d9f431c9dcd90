package io.millrace.spark.history;

import io.millrace.spark.report.Ledger;
import java.time.Duration;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerJobEnd;

/**
 * Puts the summary into the event log: at the end, and now and then for a driver that never gets
 * there. Spark's bus takes no event after the last, so this calls the logger itself, and must
 * therefore be on the logger's own queue.
 */
public final class SummaryWriter extends SparkListener {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(10);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(30);

  private final SparkListener logger;
  private final Ledger ledger;
  private final boolean localMode;
  private final boolean ucxOff;
  private long pauseMillis = FIRST_PAUSE.toMillis();
  private long dueAt;

  public SummaryWriter(SparkListener logger, Ledger ledger, boolean localMode, boolean ucxOff) {
    this.logger = logger;
    this.ledger = ledger;
    this.localMode = localMode;
    this.ucxOff = ucxOff;
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd end) {
    if (end.time() >= dueAt) {
      dueAt = end.time() + pauseMillis;
      pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE.toMillis());
      write(/* complete= */ false);
    }
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    ledger.awaitSettled();
    write(/* complete= */ true);
  }

  private void write(boolean complete) {
    logger.onOtherEvent(Summaries.of(ledger.overview(), complete, localMode, ucxOff).toEvent());
  }
}
