package io.millrace.spark.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the table that ends docs/monitoring.md equal to the one in the code. */
class MonitoringPageTest {
  private static final Path PAGE = Path.of("..", "docs", "monitoring.md");
  private static final String HEAD = "| metric | kind | meaning |\n| --- | --- | --- |\n";

  @Test
  void theTableIsNotStale() throws IOException {
    String page = Files.readString(PAGE);
    String fresh =
        page.substring(0, page.indexOf(HEAD))
            + HEAD
            + Metric.ofDriver().stream().map(MonitoringPageTest::row).collect(Collectors.joining());
    if (Boolean.getBoolean("millrace.updateDocs")) {
      Files.writeString(PAGE, fresh);
    }
    assertThat(PAGE).as("run the tests with -Dmillrace.updateDocs=true").hasContent(fresh);
  }

  private static String row(Metric metric) {
    String kind = metric.kind().name().toLowerCase(Locale.ROOT);
    return "| `%s` | %s | %s |\n".formatted(metric.name(), kind, metric.meaning());
  }
}
