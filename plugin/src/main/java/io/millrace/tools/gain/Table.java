package io.millrace.tools.gain;

import io.millrace.log.Text;
import java.util.ArrayList;
import java.util.List;

/** Columns for a terminal. A cell may hold a user's text. */
final class Table {
  private static final int WIDEST_CELL = 60;

  private final List<List<String>> rows = new ArrayList<>();

  Table(String... titles) {
    add(titles);
  }

  void add(String... cells) {
    rows.add(List.of(cells).stream().map(Text::oneLine).map(Table::shortened).toList());
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
      }
      lines.add(line.toString().stripTrailing());
    }
    return String.join("\n", lines);
  }

  static String shortened(String cell) {
    return cell.codePointCount(0, cell.length()) <= WIDEST_CELL
        ? cell
        : cell.substring(0, cell.offsetByCodePoints(0, WIDEST_CELL - 3)) + "...";
  }
}
