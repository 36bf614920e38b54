package io.graphflux;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;

/** Reads vectors through Arrow's own accessors, to compare them with columns. */
public final class ArrowValues {
  private ArrowValues() {}

  /** The values of a vector, tensors flattened: a string for text and a double for a number. */
  public static List<Object> of(FieldVector vector, ElementType element) {
    return IntStream.range(0, vector.getValueCount())
        .mapToObj(vector::getObject)
        .flatMap(row -> row instanceof List<?> tensor ? tensor.stream() : Stream.of(row))
        .map(value -> plain(value, element))
        .toList();
  }

  /** The values of a column, in the same form. */
  public static List<Object> of(Column column) {
    List<Object> values = new ArrayList<>();
    for (long row = 0; row < column.length(); row++) {
      for (int i = 0; i < column.type().width(); i++) {
        values.add(
            column.type().element() == ElementType.TEXT
                ? column.getText(row)
                : (Object) column.getDouble(row, i));
      }
    }
    return values;
  }

  private static Object plain(Object value, ElementType element) {
    return switch (element) {
      case TEXT -> value.toString();
      case FLOAT16 -> (double) org.apache.arrow.memory.util.Float16.toFloat((Short) value);
      case BFLOAT16 -> (double) Float.intBitsToFloat((Character) value << 16);
      case UINT8 -> (double) Byte.toUnsignedInt((Byte) value);
      default -> ((Number) value).doubleValue();
    };
  }
}
