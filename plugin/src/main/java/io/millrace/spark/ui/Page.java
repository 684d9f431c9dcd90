package io.millrace.spark.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.spark.report.Overview;
import java.io.IOException;
import java.io.InputStream;

/**
 * The tab's content. It has no script, link or resource of its own, so nothing in it depends on a
 * proxy's prefix or on the Bootstrap of a Spark version.
 */
final class Page {
  private final Html style;
  private final boolean localMode;

  Page(boolean localMode) throws IOException {
    this.localMode = localMode;
    try (InputStream css = requireNonNull(Page.class.getResourceAsStream("page.css"))) {
      style = new Html(new String(css.readAllBytes(), UTF_8));
    }
  }

  Html of(Overview overview) {
    return Html.of(
        "<style>%s</style> <div id=\"millrace\">%s %s %s %s %s</div>",
        style,
        Headline.of(overview.total(), localMode),
        PathTable.of(overview.total()),
        Notices.of(overview),
        FallbackTable.of(overview.total()),
        localMode ? Html.NONE : ExecutorTable.of(overview));
  }
}
