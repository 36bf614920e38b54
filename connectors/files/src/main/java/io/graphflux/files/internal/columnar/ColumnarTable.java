package io.graphflux.files.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** A cursor over the rows of one or more parts, with one batch in memory. */
final class ColumnarTable implements TableSource {
  private static final String FIX_LIST =
      String.format(
          ". Fix it, %s it, or name it in %s and pass %s",
          Setting.SKIP, Setting.FEATURES, Setting.FIT_VECTORS);

  private final Path path;
  private final List<ColumnarTables.PartFile> files;
  private final Consumer<String> notices;
  private final Part first;
  private final List<ArrowColumn> firstColumns;
  private final Map<Integer, List<Integer>> firstShapes = new HashMap<>();
  private final long[] missingItems;
  private final Cell cell = new Cell();
  private Part part;
  private int partNumber;
  private int batchRows;
  private int row;
  private long rowInPart;

  ColumnarTable(Path path, List<ColumnarTables.PartFile> files, Consumer<String> notices) {
    this.path = path;
    this.files = files;
    this.notices = notices;
    first = new Part(files.get(0));
    firstColumns = first.columns();
    part = first;
    missingItems = new long[names().size()];
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public List<String> names() {
    return first.names();
  }

  @Override
  public boolean next() {
    for (row++; row >= batchRows; row = 0) {
      batchRows = part.load();
      if (batchRows < 0 && partNumber + 1 == files.size()) {
        reportChanges();
        return false;
      }
      if (batchRows < 0) {
        openNextPart();
      }
    }
    rowInPart++;
    return true;
  }

  private void openNextPart() {
    part.close();
    part = new Part(files.get(++partNumber));
    rowInPart = 0;
    if (!part.names().equals(names())) {
      throw unlikeFirstPart("the columns " + Messages.list(part.names()), Messages.list(names()));
    }
    for (int column = 0; column < names().size(); column++) {
      ColumnType expected = firstColumns.get(column).itemType();
      ColumnType other = part.columns().get(column).itemType();
      if (expected != null && other != null && !expected.equals(other)) {
        throw unlikeFirstPart(Messages.quote(names().get(column)) + " as " + other, expected);
      }
    }
  }

  private GraphFluxException unlikeFirstPart(String has, Object expected) {
    return new GraphFluxException(
        String.format(
            "%s has %s, and %s has %s. Write the parts alike, or name each table's file by itself.",
            part.file(), has, first.file(), expected));
  }

  private void reportChanges() {
    for (int column = 0; column < names().size(); column++) {
      String place = path + ", column " + Messages.quote(names().get(column)) + ": ";
      if (part.has(column, ParquetColumn.Quirk.ZONED_NANOSECONDS)) {
        notices.accept(
            place
                + "times with a zone are read to the microsecond. To keep nanoseconds, write them"
                + " with no zone.");
      }
      if (missingItems[column] > 0) {
        notices.accept(
            place
                + Messages.count(missingItems[column])
                + " nulls inside lists are NaN, -1, or 0 where there is no sign.");
      }
    }
  }

  @Override
  public String place() {
    return part.file() + (rowInPart == 0 ? "" : ", row " + rowInPart);
  }

  @Override
  public double shareRead() {
    return (partNumber + part.shareRead()) / files.size();
  }

  @Override
  public Cell cell(int column) {
    return cell.view(held(column).text(objectAt(column)));
  }

  @Override
  public Optional<ColumnType> typeOf(int column) {
    Optional<ColumnType> item = Optional.ofNullable(firstColumns.get(column).itemType());
    if (!held(column).isList()) {
      return item;
    }
    List<Integer> shape = first.declaredShape(column).orElseGet(() -> firstShape(column));
    return item.filter(type -> !shape.isEmpty())
        .map(type -> ColumnType.of(type.element(), shape.stream().mapToInt(n -> n).toArray()));
  }

  /** The shape of the first list that holds anything, which a cursor of its own looks for. */
  private List<Integer> firstShape(int column) {
    if (!firstShapes.containsKey(column)) {
      try (ColumnarTable ahead = new ColumnarTable(path, files, unheard -> {})) {
        List<Integer> shape = List.of();
        while (shape.isEmpty() && ahead.next()) {
          shape =
              ahead.cell(column).isEmpty() ? shape : ArrowColumn.shapeOf(ahead.objectAt(column));
        }
        if (shape.contains(-1)) {
          throw ahead.error(column, "its sublists differ in length" + FIX_LIST);
        }
        firstShapes.put(column, shape);
      }
    }
    return requireNonNull(firstShapes.get(column));
  }

  @Override
  public void numbers(int column, DoubleConsumer to) {
    Object value = objectAt(column);
    if (value == null || !held(column).hasNumbers()) {
      TableSource.super.numbers(column, to);
    } else {
      held(column)
          .forEachNumber(value, each -> to.accept(each == null ? Double.NaN : each.doubleValue()));
    }
  }

  @Override
  public boolean copy(int column, ColumnType type, Spill to) {
    Object value = objectAt(column);
    if (value == null || !held(column).hasNumbers()) {
      return TableSource.super.copy(column, type, to);
    }
    List<Integer> shape = ArrowColumn.shapeOf(value);
    if (shape.size() > 1 && !shape.equals(firstShape(column))) {
      throw error(
          column,
          "its sublists do not have the first row's shape " + firstShape(column) + FIX_LIST);
    }
    int count = shape.isEmpty() ? 1 : shape.stream().reduce(1, (a, b) -> a * b);
    if (count != type.width()) {
      throw error(
          column, "it has " + count + " values, and " + type + " needs " + type.width() + FIX_LIST);
    }
    ElementType element = type.element();
    try {
      held(column)
          .forEachNumber(value, each -> to.add(bits(column, each, element), element.bytes()));
    } catch (ArithmeticException | NumberFormatException e) {
      String advice = ". Declare another type, or " + Setting.SKIP + " it";
      throw error(column, Messages.quote(cell(column)) + " is not " + type + advice);
    }
    return true;
  }

  private long bits(int column, @Nullable Number number, ElementType element) {
    if (number == null) {
      missingItems[column]++;
      return TypedText.missing(element);
    }
    if (element.isFloatingPoint()) {
      return Elements.floatBits(number.doubleValue(), element);
    }
    if (number instanceof Float || number instanceof Double) {
      return bits(column, new BigDecimal(number.doubleValue()), element);
    }
    return TypedText.integerBits(
        number instanceof BigDecimal exact ? exact.longValueExact() : number.longValue(), element);
  }

  private ArrowColumn held(int column) {
    ArrowColumn values = part.columns().get(column);
    if (values.unsupported() != null) {
      String advice =
          ". Convert it to numbers, text, times or lists of numbers, or " + Setting.SKIP + " it";
      throw error(column, "a graph cannot hold its type, " + values.unsupported() + advice);
    }
    return values;
  }

  /** Arrow checks an offset only when it is followed, so any read may meet damage. */
  private @Nullable Object objectAt(int column) {
    try {
      return held(column).rows().apply(row);
    } catch (RuntimeException | OutOfMemoryError e) {
      throw part.damaged(e);
    }
  }

  @Override
  public void close() {
    part.close();
  }
}
