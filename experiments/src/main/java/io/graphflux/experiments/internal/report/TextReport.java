package io.graphflux.experiments.internal.report;

import io.graphflux.experiments.internal.results.Results;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The results for a terminal: a table and its findings for each setting, then the failures. */
public final class TextReport {
  private TextReport() {}

  /** Returns lines that each end in a line break. */
  public static String of(Results results) {
    List<String> lines = new ArrayList<>();
    lines.add(results.name() + ": medians over repeats");
    for (Comparison comparison : Comparison.of(results)) {
      lines.add("");
      if (!comparison.setting().isEmpty()) {
        lines.add(comparison.setting());
      }
      lines.addAll(aligned(table(comparison)));
      lines.add("");
      lines.addAll(Findings.of(comparison));
    }
    List<String> failures = Comparison.failures(results);
    if (!failures.isEmpty()) {
      lines.add("");
      lines.add("Failed trials:");
      failures.forEach(failure -> lines.add("  " + failure));
    }
    // A terminal would obey the control characters in a name.
    return lines.stream()
        .map(line -> line.replaceAll("\\p{Cc}", " ").stripTrailing() + "\n")
        .collect(Collectors.joining());
  }

  private static List<List<String>> table(Comparison comparison) {
    List<Figure> figures = comparison.figures();
    List<String> header = new ArrayList<>(List.of("Policy"));
    figures.forEach(figure -> header.add(figure.title()));
    header.add(2, "(range)");
    header.add("Bottleneck");
    List<List<String>> rows = new ArrayList<>();
    rows.add(header);
    for (Repeats repeats : comparison.policies()) {
      List<String> row = new ArrayList<>(List.of(repeats.policy()));
      figures.forEach(figure -> row.add(figure.unit().format(repeats.median(figure))));
      row.add(2, repeats.spread(Figure.THROUGHPUT).range(Unit.RATE));
      row.add(repeats.bottleneck() + "  " + repeats.failed());
      rows.add(row);
    }
    return rows;
  }

  /** The first and last columns are words and go left; the figures between them go right. */
  private static List<String> aligned(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner("  ");
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        String padding = " ".repeat(widths[column] - cell.length());
        line.add(column == 0 || column == widths.length - 1 ? cell + padding : padding + cell);
      }
      lines.add(line.toString());
    }
    return lines;
  }
}
