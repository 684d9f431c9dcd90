package io.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps docs/settings.md equal to the table in the code. */
class SettingsPageTest {
  private static final Path PAGE = Path.of("..", "docs", "settings.md");

  @Test
  void thePageIsNotStale() throws IOException {
    if (Boolean.getBoolean("millrace.updateDocs")) {
      Files.writeString(PAGE, page());
    }
    assertThat(PAGE).as("run the tests with -Dmillrace.updateDocs=true").hasContent(page());
  }

  private static String page() {
    return """
        <!-- Generated from Settings.java by SettingsPageTest. -->
        # Settings

        Each key starts with `%s`, and none is required. Letter case and spaces do not matter, and
        `1m` and `1MB` both mean 1,048,576 bytes. A bad value stops the application at its start, as do
        two spellings of one key that disagree. An unknown key, or one under `spark.millrace.`, gets a
        warning that names the nearest real one. A time without a unit is in milliseconds, and gets a
        warning too.

        | setting | default | allowed | meaning |
        | --- | --- | --- | --- |
        %s

        Millrace sets UCX's TCP segment sizes itself. It honours other `UCX_*` environment variables, but
        two executors use UCX between them only if those are equal, apart from the ones for logging,
        devices and ports.
        """
        .formatted(
            Settings.PREFIX,
            Settings.table().stream().map(SettingsPageTest::row).collect(Collectors.joining("\n")));
  }

  private static String row(Setting<?> setting) {
    String fallback = setting.defaultText().isEmpty() ? "empty" : "`" + setting.defaultText() + "`";
    return "| `%s` | %s | %s | %s |"
        .formatted(setting.name(), fallback, setting.type().allowed(), setting.doc());
  }
}
