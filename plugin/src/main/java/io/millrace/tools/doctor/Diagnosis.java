package io.millrace.tools.doctor;

import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import io.millrace.log.Text;
import java.util.List;
import java.util.Map;

/** All findings on a host, for a person or for a script. */
public record Diagnosis(List<Finding> findings) {
  private static final String ROW = "%-8s %-13s %s%n";

  public boolean isHealthy() {
    return findings.stream().noneMatch(Finding::isProblem);
  }

  public String toText() {
    StringBuilder text = new StringBuilder();
    for (Finding finding : findings) {
      text.append(ROW.formatted(finding.status(), finding.check(), Text.oneLine(finding.detail())));
      if (!finding.cure().isEmpty()) {
        text.append(ROW.formatted("", "", "Cure: " + Text.oneLine(finding.cure())));
      }
    }
    return text + (isHealthy() ? "This host can run Millrace." : "This host has a problem.");
  }

  public String toJson() {
    return ConfigValueFactory.fromMap(
            Map.of("ok", isHealthy(), "checks", findings.stream().map(Finding::fields).toList()))
        .render(ConfigRenderOptions.concise());
  }
}
