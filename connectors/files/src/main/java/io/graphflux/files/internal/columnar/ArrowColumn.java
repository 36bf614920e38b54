package io.graphflux.files.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.tune.Bool;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.util.Text;
import org.jspecify.annotations.Nullable;

/**
 * A column of an Arrow batch, read as the objects that Arrow's vectors give.
 *
 * @param itemType that of a single value, or of a list's items. Null if the file gives it none
 * @param rows gives null, an item, or a list of items or of such lists
 * @param item makes a {@link Number}, a {@link Boolean} or a text of an item
 * @param unsupported what the column is, if no graph can hold it
 */
record ArrowColumn(
    @Nullable ColumnType itemType,
    IntFunction<@Nullable Object> rows,
    UnaryOperator<Object> item,
    boolean isList,
    @Nullable String unsupported) {

  static ArrowColumn constant(@Nullable String text) {
    return new ArrowColumn(null, row -> text, same -> same, false, null);
  }

  static ArrowColumn unsupported(String kind) {
    return new ArrowColumn(null, row -> null, same -> same, false, kind);
  }

  static ArrowColumn of(FieldVector vector, DictionaryProvider dictionaries) {
    DictionaryEncoding encoding = vector.getField().getDictionary();
    if (encoding != null) {
      FieldVector dictionary = dictionaries.lookup(encoding.getId()).getVector();
      ArrowColumn values = of(dictionary, dictionaries);
      IntUnaryOperator code = row -> Math.toIntExact(((BaseIntVector) vector).getValueAsLong(row));
      IntUnaryOperator entry =
          code.andThen(at -> Objects.checkIndex(at, dictionary.getValueCount()));
      IntFunction<@Nullable Object> decoded =
          row -> vector.isNull(row) ? null : values.rows.apply(entry.applyAsInt(row));
      return new ArrowColumn(
          values.itemType, decoded, values.item, values.isList, values.unsupported);
    }
    ArrowType type = vector.getField().getType();
    String smallScale = vector.getField().getMetadata().get(SmallDecimals.SCALE);
    return switch (type.getTypeID()) {
      case Null -> constant(null);
      case Bool -> scalars(vector, ElementType.BOOL, same -> same);
      case Int ->
          smallScale == null
              ? integers(vector, (ArrowType.Int) type)
              : smallDecimals(vector, Integer.parseInt(smallScale));
      case Decimal -> scalars(vector, ofScale(((ArrowType.Decimal) type).getScale()), same -> same);
      case FloatingPoint ->
          switch (((ArrowType.FloatingPoint) type).getPrecision()) {
            case HALF ->
                scalars(vector, ElementType.FLOAT16, bits -> Float16.toFloat((Short) bits));
            case SINGLE -> scalars(vector, ElementType.FLOAT32, same -> same);
            case DOUBLE -> scalars(vector, ElementType.FLOAT64, same -> same);
          };
      case Utf8, LargeUtf8, Utf8View ->
          scalars(
              vector,
              ElementType.TEXT,
              text -> new String(((Text) text).copyBytes(), StandardCharsets.UTF_8));
      case Date -> times(vector, TimeUnit.DAYS);
      case Timestamp ->
          times(vector, TimeUnit.valueOf(((ArrowType.Timestamp) type).getUnit().name() + "S"));
      case List, LargeList, FixedSizeList, ListView, LargeListView -> lists(vector, dictionaries);
      default -> unsupported(type.getTypeID().name());
    };
  }

  private static ArrowColumn scalars(
      FieldVector vector, ElementType element, UnaryOperator<Object> item) {
    return new ArrowColumn(ColumnType.of(element), vector::getObject, item, false, null);
  }

  /**
   * An unsigned type, which Arrow gives as if it had a sign, becomes the smallest that holds it.
   */
  private static ArrowColumn integers(FieldVector vector, ArrowType.Int type) {
    if (type.getIsSigned()) {
      return scalars(vector, ElementType.valueOf("INT" + type.getBitWidth()), same -> same);
    }
    return switch (type.getBitWidth()) {
      case Byte.SIZE -> scalars(vector, ElementType.UINT8, bits -> Byte.toUnsignedInt((Byte) bits));
      case Short.SIZE -> scalars(vector, ElementType.INT32, bits -> (int) (Character) bits);
      case Integer.SIZE ->
          scalars(vector, ElementType.INT64, bits -> Integer.toUnsignedLong((Integer) bits));
      default ->
          scalars(
              vector,
              ElementType.INT64,
              bits -> new BigDecimal(Long.toUnsignedString((Long) bits)));
    };
  }

  private static ArrowColumn smallDecimals(FieldVector vector, int scale) {
    return scalars(
        vector, ofScale(scale), digits -> BigDecimal.valueOf(((Number) digits).longValue(), scale));
  }

  private static ElementType ofScale(int scale) {
    return scale <= 0 ? ElementType.INT64 : ElementType.FLOAT64;
  }

  /** Arrow gives a time with no zone as such, and any other as a number of its unit. */
  private static ArrowColumn times(FieldVector vector, TimeUnit unit) {
    UnaryOperator<Object> text =
        time ->
            (time instanceof LocalDateTime local
                    ? local.toInstant(ZoneOffset.UTC)
                    : Instant.EPOCH.plus(((Number) time).longValue(), unit.toChronoUnit()))
                .toString();
    ColumnType type = ColumnType.time(unit == TimeUnit.DAYS ? TimeUnit.SECONDS : unit);
    return new ArrowColumn(type, vector::getObject, text, false, null);
  }

  private static ArrowColumn lists(FieldVector vector, DictionaryProvider dictionaries) {
    FieldVector child = vector.getChildrenFromFields().get(0);
    ArrowColumn items = of(child, dictionaries);
    return items.hasNumbers() && child.getField().getDictionary() == null
        ? new ArrowColumn(items.itemType, vector::getObject, items.item, true, null)
        : unsupported("List of " + child.getField().getType().getTypeID());
  }

  boolean hasNumbers() {
    return itemType != null
        && itemType.element() != ElementType.TEXT
        && itemType.timeUnit().isEmpty();
  }

  /** A row's value as a text table would have it. A null is empty. */
  String text(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.isEmpty() ? "" : list.stream().map(this::text).toList().toString();
    }
    Object plain = value == null ? "" : item.apply(value);
    if (plain instanceof Float || plain instanceof Double) {
      return Numbers.spell(((Number) plain).doubleValue(), requireNonNull(itemType).element());
    }
    return plain instanceof BigDecimal decimal ? decimal.toPlainString() : plain.toString();
  }

  /** Gives each number of a row's value in row-major order, and null for a missing one. */
  void forEachNumber(@Nullable Object value, Consumer<@Nullable Number> action) {
    if (value instanceof List<?> list) {
      list.forEach(each -> forEachNumber(each, action));
    } else if (value instanceof Boolean flag) {
      action.accept(flag ? 1 : 0);
    } else {
      action.accept(value == null ? null : (Number) item.apply(value));
    }
  }

  /** A list's length at each depth, with -1 where its sublists differ. A scalar has none. */
  static List<Integer> shapeOf(@Nullable Object value) {
    if (!(value instanceof List<?> list)) {
      return List.of();
    }
    List<Integer> shape = new ArrayList<>(List.of(list.size()));
    if (list.stream().filter(Objects::nonNull).findFirst().orElse(null) instanceof List) {
      List<List<Integer>> inner = list.stream().map(ArrowColumn::shapeOf).distinct().toList();
      shape.addAll(inner.size() == 1 ? inner.get(0) : List.of(-1));
    }
    return shape;
  }
}
