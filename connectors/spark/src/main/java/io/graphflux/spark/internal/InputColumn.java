package io.graphflux.spark.internal;

import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.frame.ElementType;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** One column of a DataFrame, and how values of its Spark type are read. */
record InputColumn(int index, String name, DataType type, Kind kind) implements Serializable {
  private static final List<String> VECTOR_FIELDS = List.of("type", "size", "indices", "values");
  private static final Map<DataType, ElementType> ELEMENTS =
      Map.of(
          DataTypes.BooleanType, ElementType.BOOL,
          DataTypes.ByteType, ElementType.INT8,
          DataTypes.ShortType, ElementType.INT16,
          DataTypes.IntegerType, ElementType.INT32,
          DataTypes.LongType, ElementType.INT64,
          DataTypes.FloatType, ElementType.FLOAT32,
          DataTypes.DoubleType, ElementType.FLOAT64);
  private static final Map<DataType, Kind> KINDS =
      Map.of(
          DataTypes.TimestampType, Kind.TIMESTAMP,
          DataTypes.TimestampNTZType, Kind.ZONELESS,
          DataTypes.DateType, Kind.DATE,
          DataTypes.BinaryType, Kind.BYTES,
          DataTypes.NullType, Kind.NULLS);

  enum Kind {
    NUMBER,
    TEXT,
    TIMESTAMP,
    ZONELESS,
    DATE,
    BYTES,
    ARRAY,
    VECTOR,
    NULLS,
    UNSUPPORTED
  }

  InputColumn(int index, String name, DataType type) {
    this(index, name, type, kindOf(type));
  }

  private static Kind kindOf(DataType type) {
    if (elementOf(type).isPresent()) {
      return type instanceof ArrayType ? Kind.ARRAY : Kind.NUMBER;
    }
    if (type instanceof UserDefinedType<?> defined
        && defined.sqlType() instanceof StructType struct
        && List.of(struct.fieldNames()).equals(VECTOR_FIELDS)) {
      return Kind.VECTOR;
    }
    return type instanceof StringType ? Kind.TEXT : KINDS.getOrDefault(type, Kind.UNSUPPORTED);
  }

  private static Optional<ElementType> elementOf(DataType type) {
    if (type instanceof DecimalType decimal) {
      return Optional.of(decimal.scale() <= 0 ? ElementType.INT64 : ElementType.FLOAT64);
    }
    return type instanceof ArrayType array
        ? elementOf(array.elementType())
        : Optional.ofNullable(ELEMENTS.get(type));
  }

  /** The type of its numbers, if it has any. */
  ElementType element() {
    return elementOf(type).orElse(ElementType.FLOAT64);
  }

  boolean isTime() {
    return kind == Kind.TIMESTAMP || kind == Kind.ZONELESS || kind == Kind.DATE;
  }

  boolean isTensor() {
    return kind == Kind.ARRAY || kind == Kind.VECTOR;
  }

  /** How many axes a value has. */
  int rank() {
    int rank = kind == Kind.VECTOR ? 1 : 0;
    for (DataType inner = type; inner instanceof ArrayType array; inner = array.elementType()) {
      rank++;
    }
    return rank;
  }

  boolean isInteger() {
    return kind == Kind.NUMBER && element().isInteger() && element() != ElementType.BOOL;
  }

  /** Its name once columns are named by position, which needs no quoting. */
  String alias() {
    return "c" + index;
  }

  /** What {@link #value} reads. It depends on no time zone, calendar setting or class of MLlib. */
  Column projection() {
    Column column = functions.col(alias());
    Column read =
        switch (kind) {
          case TIMESTAMP -> functions.unix_micros(column);
          case DATE -> functions.unix_date(column);
          case VECTOR -> functions.unwrap_udt(column);
          default -> column;
        };
    return read.as(alias());
  }

  /**
   * A projected cell as a Boolean, Number, String, Instant, or List of numbers or of such lists.
   */
  @Nullable Object value(@Nullable Object cell) {
    if (cell == null) {
      return null;
    }
    return switch (kind) {
      case TIMESTAMP -> Instant.EPOCH.plus((Long) cell, ChronoUnit.MICROS);
      case DATE -> Instant.EPOCH.plus((Integer) cell, ChronoUnit.DAYS);
      case ZONELESS -> ((LocalDateTime) cell).toInstant(ZoneOffset.UTC);
      case BYTES -> HexFormat.of().formatHex((byte[]) cell);
      case ARRAY -> lists(cell);
      case VECTOR -> dense((Row) cell);
      default -> cell;
    };
  }

  @Nullable Object valueIn(Row row) {
    return value(row.get(index));
  }

  private static Object lists(Object cell) {
    return cell instanceof Seq<?> items
        ? CollectionConverters.asJava(items).stream()
            .map(item -> item == null ? null : lists(item))
            .toList()
        : cell;
  }

  private static List<Double> dense(Row vector) {
    List<Double> values = vector.getList(3);
    if (vector.isNullAt(2)) {
      return values;
    }
    List<Integer> places = vector.getList(2);
    List<Double> all = new ArrayList<>(Collections.nCopies(vector.getInt(1), 0.0));
    IntStream.range(0, places.size()).forEach(i -> all.set(places.get(i), values.get(i)));
    return all;
  }

  /**
   * A value as the import of files spells it, which decides keys and classes. A null or NaN is
   * empty.
   */
  static String spell(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      return Numbers.spell(
          ((Number) value).doubleValue(),
          value instanceof Float ? ElementType.FLOAT32 : ElementType.FLOAT64);
    }
    return value instanceof BigDecimal decimal
        ? decimal.toPlainString()
        : Objects.toString(value, "");
  }
}
