package io.graphflux.files.internal.columnar;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** A cursor over the rows of one or more parts, with one batch in memory. */
final class ColumnarTable implements TableSource {
  private final Path path;
  private final List<ColumnarTables.PartFile> files;
  private final Consumer<String> notices;
  private final List<String> names;
  private final List<Field> fields;
  private final List<Optional<ColumnType>> itemTypes;
  private final Map<Integer, List<Integer>> firstShapes = new HashMap<>();
  private final long[] missingItems;
  private final Cell cell = new Cell();
  private Part part;
  private int partNumber;
  private List<Cells> columns;
  private int batchRows;
  private int row;
  private long rowInPart;

  ColumnarTable(Path path, List<ColumnarTables.PartFile> files, Consumer<String> notices) {
    this.path = path;
    this.files = files;
    this.notices = notices;
    part = new Part(files.get(0));
    try {
      columns = part.columns();
    } catch (GraphFluxException e) {
      part.close();
      throw e;
    }
    fields = part.fields();
    names = part.names();
    itemTypes = columns.stream().map(Cells::itemType).toList();
    missingItems = new long[names.size()];
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public boolean next() {
    for (row++; row >= batchRows; row = 0) {
      batchRows = part.load();
      if (batchRows >= 0) {
        columns = part.columns();
      } else if (partNumber + 1 < files.size()) {
        openNextPart();
      } else {
        reportChanges();
        return false;
      }
    }
    rowInPart++;
    return true;
  }

  private void openNextPart() {
    part.close();
    part = new Part(files.get(++partNumber));
    rowInPart = 0;
    List<String> given = part.names();
    if (!given.equals(names)) {
      throw unlikeFirstPart("has the columns " + Messages.list(given), Messages.list(names));
    }
    List<Cells> others = part.columns();
    for (int column = 0; column < names.size(); column++) {
      Optional<ColumnType> first = itemTypes.get(column);
      Optional<ColumnType> other = others.get(column).itemType();
      if (first.isPresent() && other.isPresent() && !first.equals(other)) {
        throw unlikeFirstPart(
            "has " + Messages.quote(names.get(column)) + " as " + other.get(), first.get());
      }
    }
  }

  private GraphFluxException unlikeFirstPart(String has, Object first) {
    return new GraphFluxException(
        String.format(
            "%s %s, and %s has %s. Write the parts alike, or name each table's file by itself.",
            part.file(), has, files.get(0).file(), first));
  }

  private void reportChanges() {
    for (int column = 0; column < names.size(); column++) {
      if (part.has(column, ParquetColumn.Quirk.ZONED_NANOSECONDS)) {
        notices.accept(
            String.format(
                "%s, column %s: times with a zone are read to the microsecond. To keep nanoseconds,"
                    + " write them with no zone.",
                path, Messages.quote(names.get(column))));
      }
      if (missingItems[column] > 0) {
        notices.accept(
            String.format(
                "%s, column %s: %s nulls inside lists are NaN, -1, or 0 where there is no sign.",
                path, Messages.quote(names.get(column)), Messages.count(missingItems[column])));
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
    return cell.view(read(column, cells -> cells.text(row)));
  }

  @Override
  public Optional<ColumnType> typeOf(int column) {
    if (!read(column, cells -> cells instanceof Cells.Lists)) {
      return itemTypes.get(column);
    }
    List<Integer> shape = tensorShape(fields.get(column)).orElseGet(() -> firstShape(column));
    return itemTypes
        .get(column)
        .filter(item -> !shape.isEmpty())
        .map(item -> ColumnType.of(item.element(), shape.stream().mapToInt(n -> n).toArray()));
  }

  /** The shape that a fixed-size list declares, which for Arrow's tensors is in its metadata. */
  private static Optional<List<Integer>> tensorShape(Field field) {
    try {
      return field.getType() instanceof ArrowType.FixedSizeList
          ? Optional.of(ArrowFields.toType(field).shape())
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** The shape of the first list that holds anything, which a cursor of its own looks for. */
  private List<Integer> firstShape(int column) {
    return firstShapes.computeIfAbsent(
        column,
        absent -> {
          try (ColumnarTable ahead = new ColumnarTable(path, files, unheard -> {})) {
            while (ahead.next()) {
              List<Integer> shape = ahead.read(column, cells -> cells.shape(ahead.row));
              if (!shape.isEmpty() && shape.get(0) > 0) {
                if (shape.contains(-1)) {
                  throw ahead.ragged(column, "its sublists differ in length");
                }
                return shape;
              }
            }
            return List.of();
          }
        });
  }

  @Override
  public void numbers(int column, DoubleConsumer to) {
    if (!columns.get(column).hasNumbers()) {
      TableSource.super.numbers(column, to);
      return;
    }
    read(
        column,
        cells -> {
          cells.forEachNumber(
              row,
              (items, at) ->
                  to.accept(items.isNull(at) ? Double.NaN : items.real().applyAsDouble(at)));
          return cells;
        });
  }

  @Override
  public boolean copy(int column, ColumnType type, Spill to) {
    return columns.get(column).hasNumbers()
        ? read(column, cells -> !cells.isNull(row) && copyNumbers(column, type, to))
        : TableSource.super.copy(column, type, to);
  }

  private boolean copyNumbers(int column, ColumnType type, Spill to) {
    Cells cells = columns.get(column);
    List<Integer> shape = cells.shape(row);
    if (shape.size() > 1 && !shape.equals(firstShape(column))) {
      throw ragged(column, "its sublists do not have the first row's shape " + firstShape(column));
    }
    int count = 1;
    for (int size : shape) {
      count *= size;
    }
    if (count != type.width()) {
      throw ragged(column, "it has " + count + " values, and " + type + " needs " + type.width());
    }
    ElementType element = type.element();
    try {
      cells.forEachNumber(
          row, (items, at) -> to.add(bits(column, items, at, element), element.bytes()));
    } catch (ArithmeticException e) {
      throw error(
          column,
          Messages.quote(cell(column))
              + " is not "
              + type
              + ". Declare another type, or "
              + Setting.SKIP
              + " it");
    }
    return true;
  }

  private long bits(int column, Cells.Numeric items, int at, ElementType element) {
    if (items.isNull(at)) {
      missingItems[column]++;
      return TypedText.missing(element);
    }
    return element.isFloatingPoint()
        ? Elements.floatBits(items.real().applyAsDouble(at), element)
        : TypedText.integerBits(items.whole().applyAsLong(at), element);
  }

  private GraphFluxException ragged(int column, String cause) {
    return error(
        column,
        cause
            + ". Mend it, "
            + Setting.SKIP
            + " it, or name it in "
            + Setting.FEATURES
            + " and pass "
            + Setting.FIT_VECTORS);
  }

  /** Arrow checks an offset only when it is followed, so any read may meet damage. */
  private <T> T read(int column, Function<Cells, T> reader) {
    Cells cells = columns.get(column);
    if (cells instanceof Cells.Unsupported unsupported) {
      throw error(
          column,
          "a graph cannot hold its type, "
              + unsupported.kind()
              + ". Convert it to numbers, text, times or lists of numbers, or "
              + Setting.SKIP
              + " it");
    }
    try {
      return reader.apply(cells);
    } catch (RuntimeException | OutOfMemoryError e) {
      throw part.damaged(e);
    }
  }

  @Override
  public void close() {
    part.close();
  }
}
