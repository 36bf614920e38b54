package io.graphflux.files.internal.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.tune.Bool;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;

/** Says what each of Arrow's types is in a graph. */
final class VectorCells {
  private VectorCells() {}

  static Cells of(FieldVector vector, DictionaryProvider dictionaries) {
    DictionaryEncoding encoding = vector.getField().getDictionary();
    if (encoding != null) {
      FieldVector dictionary = dictionaries.lookup(encoding.getId()).getVector();
      Cells values = of(dictionary, dictionaries);
      return values instanceof Cells.Unsupported
          ? values
          : new Cells.Coded((BaseIntVector) vector, values, dictionary.getValueCount());
    }
    ArrowType type = vector.getField().getType();
    return switch (type.getTypeID()) {
      case Null -> nulls(vector);
      case Bool -> booleans((BitVector) vector);
      case Int ->
          vector.getField().getMetadata().containsKey(SmallDecimals.SCALE)
              ? smallDecimals(vector)
              : integers((BaseIntVector) vector, (ArrowType.Int) type);
      case FloatingPoint -> floats((FloatingPointVector) vector, (ArrowType.FloatingPoint) type);
      case Decimal ->
          exact(
              vector,
              ((ArrowType.Decimal) type).getScale(),
              row -> (BigDecimal) vector.getObject(row));
      case Utf8, LargeUtf8, Utf8View -> texts((VariableWidthFieldVector) vector);
      case Date -> dates(vector);
      case Timestamp -> timestamps((TimeStampVector) vector, (ArrowType.Timestamp) type);
      case List, LargeList, FixedSizeList, ListView, LargeListView -> lists(vector, dictionaries);
      default -> new Cells.Unsupported(type.getTypeID().name());
    };
  }

  static Cells nulls(FieldVector vector) {
    return new Cells.Spelled(vector::isNull, Optional.empty(), row -> "");
  }

  private static Cells booleans(BitVector bits) {
    return new Cells.Numeric(
        bits, ElementType.BOOL, bits::get, bits::get, row -> Boolean.toString(bits.get(row) != 0));
  }

  /** An unsigned type becomes the smallest that holds it. */
  private static Cells integers(BaseIntVector vector, ArrowType.Int type) {
    if (!type.getIsSigned() && type.getBitWidth() == Long.SIZE) {
      return exact(
          vector, 0, row -> new BigDecimal(Long.toUnsignedString(vector.getValueAsLong(row))));
    }
    ElementType element =
        switch (type.getBitWidth()) {
          case Byte.SIZE -> type.getIsSigned() ? ElementType.INT8 : ElementType.UINT8;
          case Short.SIZE -> type.getIsSigned() ? ElementType.INT16 : ElementType.INT32;
          case Integer.SIZE -> type.getIsSigned() ? ElementType.INT32 : ElementType.INT64;
          default -> ElementType.INT64;
        };
    long mask = type.getIsSigned() ? -1 : (1L << type.getBitWidth()) - 1;
    IntToLongFunction value = row -> vector.getValueAsLong(row) & mask;
    return new Cells.Numeric(
        vector,
        element,
        value,
        row -> (double) value.applyAsLong(row),
        row -> Long.toString(value.applyAsLong(row)));
  }

  private static Cells floats(FloatingPointVector vector, ArrowType.FloatingPoint type) {
    ElementType element =
        switch (type.getPrecision()) {
          case HALF -> ElementType.FLOAT16;
          case SINGLE -> ElementType.FLOAT32;
          case DOUBLE -> ElementType.FLOAT64;
        };
    return new Cells.Numeric(
        vector,
        element,
        row -> whole(vector.getValueAsDouble(row)),
        vector::getValueAsDouble,
        row -> Numbers.spell(vector.getValueAsDouble(row), element));
  }

  private static long whole(double value) {
    if (!Double.isFinite(value)) {
      throw new ArithmeticException();
    }
    return new BigDecimal(value).longValueExact();
  }

  private static Cells smallDecimals(FieldVector vector) {
    int scale = Integer.parseInt(vector.getField().getMetadata().get(SmallDecimals.SCALE));
    return exact(
        vector,
        scale,
        row -> BigDecimal.valueOf(((BaseIntVector) vector).getValueAsLong(row), scale));
  }

  private static Cells exact(FieldVector vector, int scale, IntFunction<BigDecimal> value) {
    ElementType element = scale <= 0 ? ElementType.INT64 : ElementType.FLOAT64;
    return new Cells.Numeric(
        vector,
        element,
        row -> value.apply(row).longValueExact(),
        row -> value.apply(row).doubleValue(),
        row -> value.apply(row).toPlainString());
  }

  private static Cells texts(VariableWidthFieldVector vector) {
    return new Cells.Spelled(
        vector::isNull,
        Optional.of(ColumnType.of(ElementType.TEXT)),
        row -> new String(vector.get(row), UTF_8));
  }

  private static Cells dates(FieldVector vector) {
    return vector instanceof DateDayVector days
        ? times(days, TimeUnit.SECONDS, row -> TimeUnit.DAYS.toSeconds(days.get(row)))
        : times(vector, TimeUnit.MILLISECONDS, ((DateMilliVector) vector)::get);
  }

  private static Cells timestamps(TimeStampVector vector, ArrowType.Timestamp type) {
    return times(vector, TimeUnit.valueOf(type.getUnit().name() + "S"), vector::get);
  }

  private static Cells times(FieldVector vector, TimeUnit unit, IntToLongFunction value) {
    return new Cells.Spelled(
        vector::isNull,
        Optional.of(ColumnType.time(unit)),
        row -> Instant.EPOCH.plus(value.applyAsLong(row), unit.toChronoUnit()).toString());
  }

  private static Cells lists(FieldVector vector, DictionaryProvider dictionaries) {
    FieldVector child = vector.getChildrenFromFields().get(0);
    Cells items = of(child, dictionaries);
    if (!(items instanceof Cells.Numeric || items instanceof Cells.Lists)) {
      return new Cells.Unsupported("List of " + child.getField().getType().getTypeID());
    }
    if (vector instanceof FixedSizeListVector fixed) {
      int size = fixed.getListSize();
      return new Cells.Lists(vector, row -> row * size, row -> (row + 1) * size, items);
    }
    if (vector instanceof LargeListVector large) {
      return new Cells.Lists(
          vector,
          row -> Math.toIntExact(large.getElementStartIndex(row)),
          row -> Math.toIntExact(large.getElementEndIndex(row)),
          items);
    }
    return switch (vector.getField().getType().getTypeID()) {
      case ListView -> views(vector, Integer.BYTES, items);
      case LargeListView -> views(vector, Long.BYTES, items);
      default -> {
        BaseListVector lists = (BaseListVector) vector;
        yield new Cells.Lists(
            vector, lists::getElementStartIndex, lists::getElementEndIndex, items);
      }
    };
  }

  /** A view's buffers are its validity, its offsets and its sizes. */
  private static Cells views(FieldVector vector, int bytes, Cells items) {
    List<ArrowBuf> buffers = vector.getFieldBuffers();
    IntUnaryOperator start = row -> buffers.get(1).getInt((long) row * bytes);
    return new Cells.Lists(
        vector,
        start,
        row -> start.applyAsInt(row) + buffers.get(2).getInt((long) row * bytes),
        items);
  }
}
