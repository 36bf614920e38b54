package io.graphflux.frame.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * A column's type in Arrow. A tensor is a fixed-size list of all its elements, marked as Arrow's
 * {@code fixed_shape_tensor}. Bool is uint8 and bfloat16 is uint16, told apart by field metadata.
 */
public final class ArrowFields {
  private static final String DTYPE = "graphflux.dtype";
  private static final String DIM_SIZE = "graphflux.dim_size";
  private static final String SORTED = "graphflux.sorted";
  private static final String EXTENSION_NAME = "ARROW:extension:name";
  private static final String EXTENSION_METADATA = "ARROW:extension:metadata";
  private static final String TENSOR = "arrow.fixed_shape_tensor";

  private ArrowFields() {}

  public static Field toField(String name, ColumnType type) {
    Map<String, String> metadata = new TreeMap<>(Map.of(DTYPE, type.element().toString()));
    if (type.dimSize() >= 0) {
      metadata.put(DIM_SIZE, Long.toString(type.dimSize()));
    }
    if (type.isSorted()) {
      metadata.put(SORTED, "true");
    }
    ArrowType element = arrowType(type.element());
    if (type.shape().isEmpty()) {
      return new Field(name, new FieldType(false, element, null, metadata), List.of());
    }
    metadata.put(EXTENSION_NAME, TENSOR);
    metadata.put(EXTENSION_METADATA, Json.tree(Map.of("shape", type.shape())).toString());
    return new Field(
        name,
        new FieldType(false, new ArrowType.FixedSizeList(type.width()), null, metadata),
        List.of(Field.nullable("item", element)));
  }

  /** A type less what only a graph's description holds: class names, and the unit of times. */
  public static ColumnType plain(ColumnType type) {
    return ColumnType.of(
            type.element(), type.shape().stream().mapToInt(Integer::intValue).toArray())
        .asIndex(type.dimSize(), type.isSorted());
  }

  /** The type of a field of ours, or of one that has a plain counterpart. */
  public static ColumnType toType(Field field) {
    List<Integer> shape = new ArrayList<>();
    Field leaf = field;
    while (leaf.getType() instanceof ArrowType.FixedSizeList list) {
      shape.add(list.getListSize());
      leaf = leaf.getChildren().get(0);
    }
    Map<String, String> metadata = field.getMetadata();
    if (TENSOR.equals(metadata.get(EXTENSION_NAME))) {
      Json tensor = Json.parse(metadata.getOrDefault(EXTENSION_METADATA, "").getBytes(UTF_8));
      shape =
          tensor
              .allowOnly(List.of("shape", "dim_names", "permutation"))
              .get("shape")
              .list(Json::int32);
      List<Integer> order =
          tensor.get("permutation").optional(axes -> axes.list(Json::int32)).orElse(List.of());
      if (!order.equals(order.stream().sorted().toList())) {
        throw new IllegalArgumentException(
            "Column "
                + Messages.quote(field.getName())
                + " has permuted axes. Make its tensors row-major.");
      }
    }
    return ColumnType.of(
            elementType(field.getName(), leaf.getType(), metadata.get(DTYPE)),
            shape.stream().mapToInt(Integer::intValue).toArray())
        .asIndex(
            Long.parseLong(metadata.getOrDefault(DIM_SIZE, "-1")), metadata.containsKey(SORTED));
  }

  /** Adds the arrays and buffers of a column to a record batch's header. */
  public static void describe(IpcHeader header, ColumnType type, long rows, long textBytes) {
    header.addArray(rows);
    if (type.element() == ElementType.TEXT) {
      header.addBuffer(Texts.offsetBytes(rows));
      header.addBuffer(textBytes);
      return;
    }
    if (!type.shape().isEmpty()) {
      header.addArray(rows * type.width());
    }
    header.addBuffer(rows * type.rowBytes());
  }

  /** How many arrays {@link #describe} adds. */
  public static int arrayCount(ColumnType type) {
    return type.shape().isEmpty() ? 1 : 2;
  }

  /** How many buffers {@link #describe} adds. The last holds the values. */
  public static int bufferCount(ColumnType type) {
    return arrayCount(type) + (type.element() == ElementType.TEXT ? 2 : 1);
  }

  private static ElementType elementType(String name, ArrowType type, @Nullable String dtype) {
    if (type instanceof ArrowType.Bool) {
      return ElementType.BOOL;
    }
    if (type instanceof ArrowType.LargeUtf8) {
      return ElementType.TEXT;
    }
    for (ElementType element : ElementType.values()) {
      boolean needsMark = element == ElementType.BOOL || element == ElementType.BFLOAT16;
      boolean named = dtype == null ? !needsMark : element.toString().equals(dtype);
      if (named && arrowType(element).equals(type)) {
        return element;
      }
    }
    throw new IllegalArgumentException(
        "Column "
            + Messages.quote(name)
            + " is Arrow's "
            + type
            + ". Convert it to floats, signed integers, uint8, bool, text or fixed-size lists of"
            + " numbers.");
  }

  private static ArrowType arrowType(ElementType type) {
    return switch (type) {
      case FLOAT16 -> new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
      case FLOAT32 -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case FLOAT64 -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case BFLOAT16, UINT8, BOOL -> new ArrowType.Int(type.bytes() * Byte.SIZE, false);
      case INT8, INT16, INT32, INT64 -> new ArrowType.Int(type.bytes() * Byte.SIZE, true);
      case TEXT -> ArrowType.Utf8.INSTANCE;
    };
  }
}
