package io.graphflux.files.internal.table;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Keeps a column of no declared type in the first of bool, int64, float64, time, vector and text
 * that fits every cell. So {@code 007} makes it text, and a gap among integers makes it float64.
 */
final class PlainReader implements ColumnReader {
  private static final Pattern NOT_A_QUANTITY = Pattern.compile("[-+]?(0[0-9].*|[0-9]{16,})");

  /** One number with a decimal comma, or with thousands separators, which is not a list. */
  private static final Pattern ONE_NUMBER =
      Pattern.compile("[-+]?([0-9.]+,[0-9]+|[0-9]{1,3}(,[0-9]{3})+(\\.[0-9]+)?)");

  private final ImportJob job;
  private final Times times;
  private final TextSpill texts;
  private long missing;
  private long numbers;
  private String firstText = "";
  private boolean allBool = true;
  private boolean allInt64 = true;
  private boolean allFloat64 = true;
  private boolean allDates = true;

  /**
   * The length of every cell's list; 0 before the first, and -1 once a cell has none of that
   * length.
   */
  private int listWidth;

  private boolean listsOfIntegers = true;

  PlainReader(ImportJob job) {
    this.job = job;
    times = new Times(job.options());
    texts = new TextSpill(job.scratch());
  }

  @Override
  public void read(TableSource table, int[] columns) {
    String cell = table.cell(columns[0]).toString();
    boolean wereNumbers = allFloat64;
    add(cell, table.hasDecimalCommas());
    numbers += allFloat64 || Numbers.isNumber(cell) ? 1 : 0;
    if (wereNumbers && !allFloat64) {
      firstText = Messages.quote(cell) + " (" + table.place() + ")";
    }
  }

  @Override
  public void addMissing() {
    add("", false);
  }

  private void add(String cell, boolean decimalCommas) {
    texts.add(cell);
    allBool = allBool && (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false"));
    allInt64 = allInt64 && Numbers.isPlainInteger(cell);
    if (Numbers.isMissing(cell)) {
      missing++;
      return;
    }
    allFloat64 =
        allFloat64
            && (allInt64
                ? cell.length() < 16
                : Double.isFinite(Numbers.parse(cell, decimalCommas))
                    && !NOT_A_QUANTITY.matcher(cell).matches());
    allDates = allDates && times.isPlainDate(cell);
    if (listWidth >= 0) {
      int width = widthOfList(cell);
      listWidth = listWidth == 0 || listWidth == width ? width : -1;
      listsOfIntegers =
          listsOfIntegers && Numbers.items(cell).stream().allMatch(Numbers::isPlainInteger);
    }
  }

  private static int widthOfList(String cell) {
    List<String> items = Numbers.items(cell);
    boolean isList =
        cell.startsWith("[") || (cell.contains(",") && !ONE_NUMBER.matcher(cell).matches());
    return isList
            && !items.isEmpty()
            && items.stream().allMatch(item -> Float.isFinite((float) Numbers.parse(item, false)))
        ? items.size()
        : -1;
  }

  @Override
  public Optional<Column> finish(String place) {
    TextSpill.Cells cells = texts.finish();
    if (cells.bytes().count() == 0) {
      return Optional.empty();
    }
    if (allBool) {
      return convert(
          ColumnType.of(ElementType.BOOL),
          cells,
          place,
          (cell, to) -> to.add(Boolean.parseBoolean(cell) ? 1 : 0, 1));
    }
    if (allInt64) {
      return convert(
          ColumnType.of(ElementType.INT64),
          cells,
          place,
          (cell, to) -> to.addLong(Long.parseLong(cell)));
    }
    if (missing == cells.count()) {
      return Optional.of(cells.toColumn());
    }
    if (allFloat64) {
      return convert(
          ColumnType.of(ElementType.FLOAT64),
          cells,
          place,
          (cell, to) -> to.addLong(Double.doubleToLongBits(Numbers.parse(cell, true))));
    }
    if (allDates) {
      return convert(times.type(), cells, place, (cell, to) -> to.addLong(times.parse(cell)));
    }
    if (listWidth > 0 && listsOfIntegers) {
      return convert(
          ColumnType.of(ElementType.INT64, listWidth),
          cells,
          place,
          (cell, to) -> Numbers.items(cell).forEach(item -> to.addLong(Long.parseLong(item))));
    }
    if (listWidth > 0) {
      return convert(
          ColumnType.of(ElementType.FLOAT32, listWidth),
          cells,
          place,
          (cell, to) ->
              Numbers.items(cell).forEach(item -> to.addFloat((float) Numbers.parse(item, false))));
    }
    if (2 * numbers >= cells.count()) {
      job.notice(
          place + ": kept as text, since " + firstText + " would not come back from a number.");
    }
    return Optional.of(cells.toColumn());
  }

  private Optional<Column> convert(
      ColumnType type, TextSpill.Cells cells, String place, BiConsumer<String, Spill> write) {
    if (missing > 0) {
      job.notice(
          place
              + ": "
              + Messages.count(missing)
              + " missing values are "
              + (type.element().isFloatingPoint() ? "NaN." : "-1."));
    }
    Spill values = new Spill(job.scratch());
    for (long row = 0; row < cells.count(); row++) {
      String cell = cells.text(row);
      if (Numbers.isMissing(cell)) {
        TypedText.appendMissing(type, values);
      } else {
        write.accept(cell, values);
      }
    }
    return Optional.of(job.scratch().column(type, values.finish(type.rowBytes())));
  }
}
