package io.graphflux.files.internal.table;

import io.graphflux.files.internal.Scratch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Rows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * Turns labels into classes 0 to k - 1 in sorted order, with -1 for an empty cell. Numbers of which
 * some have a fraction are a regression target, and stay as they are.
 */
final class LabelReader implements ColumnReader {
  private static final int UNLABELLED = -1;

  private final int column;
  private final boolean decimalCommas;
  private final Scratch scratch;
  private final KeyDictionary spellings = new KeyDictionary();
  private final IntList labels = new IntList();

  LabelReader(TextTable table, int column, Scratch scratch) {
    this.column = column;
    this.scratch = scratch;
    decimalCommas = table.hasDecimalCommas();
  }

  @Override
  public void read(Row row) {
    labels.add(row.isEmpty(column) ? UNLABELLED : spellings.add(row, column));
  }

  @Override
  public void addMissing() {
    labels.add(UNLABELLED);
  }

  @Override
  public Optional<Column> finish() {
    List<String> texts = IntStream.range(0, spellings.size()).mapToObj(spellings::text).toList();
    double[] numbers =
        texts.stream().mapToDouble(text -> Numbers.parse(text, decimalCommas)).toArray();
    boolean numeric =
        Arrays.stream(numbers).anyMatch(Double::isFinite)
            && IntStream.range(0, numbers.length)
                .allMatch(i -> Double.isFinite(numbers[i]) || Numbers.isMissing(texts.get(i)));
    if (!numeric) {
      return Optional.of(classes(texts, Comparator.naturalOrder()));
    }
    if (Arrays.stream(numbers)
        .anyMatch(number -> Double.isFinite(number) && number != Math.rint(number))) {
      return Optional.of(targets(numbers));
    }
    // 1 and 1.0 are one class, and a cell such as NA is none.
    List<String> names =
        texts.stream().map(text -> Numbers.isMissing(text) ? "" : wholeNumber(text)).toList();
    return Optional.of(classes(names, Comparator.comparing(BigInteger::new)));
  }

  private static String wholeNumber(String text) {
    return Numbers.isPlainInteger(text)
        ? text
        : BigDecimal.valueOf(Numbers.parse(text, true)).toBigInteger().toString();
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

  private Column targets(double[] numbers) {
    return column(
        ColumnType.of(ElementType.FLOAT64),
        spelling ->
            Double.doubleToLongBits(spelling == UNLABELLED ? Double.NaN : numbers[(int) spelling]));
  }

  private Column column(ColumnType type, LongUnaryOperator bitsOfSpelling) {
    Rows rows = Rows.allocate(scratch, labels.size(), Long.BYTES);
    for (int node = 0; node < labels.size(); node++) {
      rows.putInteger(node, bitsOfSpelling.applyAsLong(labels.get(node)));
    }
    return scratch.column(type, rows);
  }
}
