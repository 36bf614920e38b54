package io.graphflux.files.internal.table;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** Turns values into classes 0 to k - 1 in sorted order, with -1 for an empty cell. */
final class LabelReader implements ColumnReader {
  private static final int UNLABELLED = -1;

  private final ImportJob job;
  private final Scratch scratch;
  private final boolean isLabel;
  private final KeyDictionary spellings = new KeyDictionary();
  private final Spill labels;
  private boolean decimalCommas;

  /**
   * In a label, unlike a category, NA is no class, and numbers with fractions are a regression
   * target.
   */
  LabelReader(ImportJob job, boolean isLabel) {
    this.job = job;
    scratch = job.scratch();
    this.isLabel = isLabel;
    labels = new Spill(scratch);
  }

  @Override
  public void read(TableSource table, int[] columns) {
    Cell cell = table.cell(columns[0]);
    decimalCommas |= table.hasDecimalCommas();
    labels.addInt(cell.isEmpty() ? UNLABELLED : spellings.add(cell));
  }

  @Override
  public void addMissing() {
    labels.addInt(UNLABELLED);
  }

  @Override
  public Optional<Column> finish(String place) {
    List<String> texts = IntStream.range(0, spellings.size()).mapToObj(spellings::text).toList();
    double[] numbers =
        texts.stream().mapToDouble(text -> Numbers.parse(text, decimalCommas)).toArray();
    boolean numeric =
        Arrays.stream(numbers).anyMatch(Double::isFinite)
            && IntStream.range(0, numbers.length)
                .allMatch(i -> Double.isFinite(numbers[i]) || Numbers.isMissing(texts.get(i)));
    List<String> absent = texts.stream().filter(Numbers::isMissing).toList();
    if (!absent.isEmpty() && (numeric || isLabel)) {
      job.notice(place + ": " + Messages.list(absent) + " counts as an empty cell.");
    }
    if (!numeric || holdsCodes(texts)) {
      return Optional.of(
          classes(
              texts.stream()
                  .map(text -> (numeric || isLabel) && Numbers.isMissing(text) ? "" : text)
                  .toList(),
              Comparator.naturalOrder()));
    }
    if (isLabel
        && Arrays.stream(numbers)
            .anyMatch(number -> Double.isFinite(number) && number != Math.rint(number))) {
      return Optional.of(
          column(
              ColumnType.of(ElementType.FLOAT64),
              spelling ->
                  Double.doubleToLongBits(
                      spelling == UNLABELLED ? Double.NaN : numbers[(int) spelling])));
    }
    // 1 and 1.0 are one class, and a cell such as NA is none.
    return Optional.of(
        classes(
            texts.stream().map(LabelReader::plainNumber).toList(),
            Comparator.comparing(BigDecimal::new)));
  }

  /** Whether reading these as numbers would lose a leading zero, or merge two categories. */
  private boolean holdsCodes(List<String> texts) {
    List<String> given = texts.stream().filter(text -> !Numbers.isMissing(text)).toList();
    return given.stream().anyMatch(text -> text.matches("0[0-9]+"))
        || (!isLabel
            && given.stream().map(LabelReader::plainNumber).distinct().count() < given.size());
  }

  private static String plainNumber(String text) {
    return Numbers.isMissing(text)
        ? ""
        : Numbers.isPlainInteger(text)
            ? text
            : BigDecimal.valueOf(Numbers.parse(text, true)).stripTrailingZeros().toPlainString();
  }

  private Column classes(List<String> nameOfSpelling, Comparator<String> order) {
    List<String> classes =
        nameOfSpelling.stream().filter(name -> !name.isEmpty()).distinct().sorted(order).toList();
    int[] classOf =
        nameOfSpelling.stream()
            .mapToInt(
                name ->
                    name.isEmpty() ? UNLABELLED : Collections.binarySearch(classes, name, order))
            .toArray();
    return column(
        ColumnType.of(ElementType.INT64).withClasses(classes),
        spelling -> spelling == UNLABELLED ? UNLABELLED : classOf[(int) spelling]);
  }

  private Column column(ColumnType type, LongUnaryOperator bitsOfSpelling) {
    Rows given = labels.finish(Integer.BYTES);
    Rows rows = Rows.allocate(scratch, given.count(), Long.BYTES);
    for (long row = 0; row < given.count(); row++) {
      rows.putInteger(row, bitsOfSpelling.applyAsLong(given.integer(row)));
    }
    return scratch.column(type, rows);
  }
}
