package io.millrace.tools.doctor;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import java.util.Locale;
import java.util.Map;

/**
 * The result of one check.
 *
 * @param cure what to do about a warning or a problem; otherwise empty
 */
public record Finding(String check, Status status, String detail, String cure) {

  enum Status {
    OK,
    /** Millrace runs, but may be slower than it could be, or run short later. */
    WARNING,
    /** Millrace cannot use one of its carriers here. */
    PROBLEM,
    /** It is not needed, or an earlier problem stood in the way. */
    SKIPPED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Finding ok(String check, String detail) {
    return new Finding(check, Status.OK, detail, "");
  }

  static Finding problemOf(String check, String message) {
    String[] parts = causeAndCure(message);
    return problem(check, parts[0], parts.length > 1 ? parts[1] : ProbeProcess.CURE);
  }

  static Finding warningOf(String check, String message) {
    String[] parts = causeAndCure(message);
    return warning(check, parts[0], parts[1]);
  }

  /** Millrace's own messages give the cause in one sentence, and then the cure. */
  private static String[] causeAndCure(String message) {
    return message.split("(?<=\\.) (?=[A-Z])", 2);
  }

  static Finding warning(String check, String detail, String cure) {
    return new Finding(check, Status.WARNING, detail, cure);
  }

  static Finding problem(String check, String detail, String cure) {
    return new Finding(check, Status.PROBLEM, detail, cure);
  }

  static Finding skipped(String check, String why) {
    return new Finding(check, Status.SKIPPED, why, "");
  }

  static Finding fromJson(String text) {
    Config json = ConfigFactory.parseString(text);
    return new Finding(
        json.getString("check"),
        Status.valueOf(json.getString("status").toUpperCase(Locale.ROOT)),
        json.getString("detail"),
        json.getString("cure"));
  }

  boolean isProblem() {
    return status == Status.PROBLEM;
  }

  ConfigObject fields() {
    return ConfigValueFactory.fromMap(
        Map.of("check", check, "status", status.toString(), "detail", detail, "cure", cure));
  }

  String toJson() {
    return fields().render(ConfigRenderOptions.concise());
  }
}
