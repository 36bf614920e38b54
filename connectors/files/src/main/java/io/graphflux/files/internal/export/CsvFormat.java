package io.graphflux.files.internal.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * UTF-8 with commas and a header. Text is always quoted, and a tensor is one flat list.
 *
 * @param described whether a description goes with the file, by which import undoes the escapes
 */
record CsvFormat(Consumer<String> notices, boolean described) implements TableFormat {
  /** What starts a formula, and the apostrophe that stops one. */
  private static final String ESCAPED_STARTS = "=+-@\t\r'";

  @Override
  public String extension() {
    return ".csv";
  }

  @Override
  public Map<String, Object> settings() {
    return new TreeMap<>(
        Map.of("header", true, "separator", ",", "comments", false, "escaped", true));
  }

  @Override
  public void write(Path file, List<TableColumn> columns, long rows) throws IOException {
    long escaped = 0;
    long unreadable = 0;
    try (CsvWriter csv =
        CsvWriter.builder()
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(quotingText(columns))
            .build(file, UTF_8, StandardOpenOption.CREATE_NEW)) {
      csv.writeRecord(columns.stream().map(column -> escape(column.name())).toList());
      String[] cells = new String[columns.size()];
      for (long row = 0; row < rows; row++) {
        for (int i = 0; i < cells.length; i++) {
          TableColumn column = columns.get(i);
          cells[i] =
              column.isText() ? escape(new String(column.utf8(row), UTF_8)) : numbers(column, row);
          escaped += cells[i].startsWith("'") ? 1 : 0;
          unreadable += cells[i].indexOf('\0') >= 0 || cells[i].endsWith("\uffff") ? 1 : 0;
        }
        csv.writeRecord(cells);
      }
    }
    report(
        file,
        escaped,
        "cells got a leading apostrophe, so that spreadsheets keep them as text. "
            + (described ? "Import takes it off again" : "Parquet holds them as they are"));
    report(
        file,
        unreadable,
        "cells hold U+0000 or U+FFFF, which import may refuse in text. Parquet keeps them");
  }

  private void report(Path file, long count, String what) {
    if (count > 0) {
      notices.accept(file.getFileName() + ": " + Messages.count(count) + " " + what + ".");
    }
  }

  /**
   * Quotes keep the blanks around a text, and hold a list together whatever separator is guessed.
   */
  private static QuoteStrategy quotingText(List<TableColumn> columns) {
    return new QuoteStrategy() {
      @Override
      public boolean quoteValue(int line, int column, String value) {
        return line == 1 ? !value.matches("\\w+") : columns.get(column).isText();
      }
    };
  }

  private static String escape(String text) {
    return !text.isEmpty() && ESCAPED_STARTS.indexOf(text.charAt(0)) >= 0 ? "'" + text : text;
  }

  private static String numbers(TableColumn column, long row) {
    if (column.type().shape().isEmpty()) {
      return number(column, row, 0);
    }
    StringJoiner list = new StringJoiner(", ", "[", "]");
    for (int item = 0; item < column.type().width(); item++) {
      list.add(number(column, row, item));
    }
    return list.toString();
  }

  private static String number(TableColumn column, long row, int item) {
    return switch (column.type().element()) {
      case BOOL -> Boolean.toString(column.whole(row, item) != 0);
      case FLOAT64 -> Double.toString(column.real(row, item));
      case FLOAT16, BFLOAT16, FLOAT32 -> Float.toString((float) column.real(row, item));
      default -> Long.toString(column.whole(row, item));
    };
  }
}
