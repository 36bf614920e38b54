package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Rows of named numbers: the oracle's form of a batch's columns. */
final class PlainRows {
  /** A column's type, and the shape of one row. */
  record Form(DataType type, List<Long> shape) {
    static Form of(DataType type) {
      return new Form(type, List.of());
    }

    int width() {
      return (int) new Shape(shape).size();
    }
  }

  final Map<String, Form> forms = new LinkedHashMap<>();
  List<Map<String, List<Number>>> rows = new ArrayList<>();

  PlainRows() {}

  /** Without text. */
  PlainRows(Frame frame) {
    LongStream.range(0, frame.length()).forEach(row -> rows.add(new HashMap<>()));
    frame
        .columns()
        .forEach(
            (name, column) -> {
              ElementType element = column.type().element();
              if (element != ElementType.TEXT) {
                Form form =
                    new Form(
                        typeOf(element),
                        column.type().shape().stream().map(Integer::longValue).toList());
                put(
                    name,
                    form,
                    row ->
                        IntStream.range(0, form.width())
                            .mapToObj(
                                i ->
                                    form.type().isFloating()
                                        ? (Number) column.getDouble(row, i)
                                        : (Number) column.getLong(row, i))
                            .toList());
              }
            });
  }

  private static DataType typeOf(ElementType element) {
    return switch (element) {
      case BOOL -> DataType.BOOLEAN;
      case BFLOAT16 -> DataType.FLOAT32;
      case INT16 -> DataType.INT32;
      default -> DataType.valueOf(element.name());
    };
  }

  int size() {
    return rows.size();
  }

  int get(int row, String name) {
    return rows.get(row).get(name).get(0).intValue();
  }

  List<Long> longs(String name) {
    return rows.stream().flatMap(row -> row.get(name).stream()).map(Number::longValue).toList();
  }

  void put(String name, Form form, IntFunction<List<Number>> values) {
    forms.put(name, form);
    set(name, values);
  }

  /** Without a form, a column is the oracle's own note. */
  void set(String name, IntFunction<List<Number>> values) {
    IntStream.range(0, size()).forEach(row -> rows.get(row).put(name, values.apply(row)));
  }

  void note(String name, IntUnaryOperator value) {
    set(name, row -> List.of((long) value.applyAsInt(row)));
  }

  void retype(Predicate<String> names, DataType from, DataType to) {
    forms.replaceAll(
        (name, form) ->
            names.test(name) && form.type() == from ? new Form(to, form.shape()) : form);
  }

  /** One after the other, with the columns that all have alike. */
  static PlainRows join(Collection<PlainRows> parts) {
    PlainRows all = new PlainRows();
    parts.stream().findFirst().ifPresent(first -> all.forms.putAll(first.forms));
    for (PlainRows part : parts) {
      all.rows.addAll(part.rows);
      all.forms.entrySet().retainAll(part.forms.entrySet());
    }
    return all;
  }

  void check(Function<String, NDArray> tensors) {
    forms.forEach(
        (name, form) -> {
          NDArray tensor = tensors.apply(name);
          assertThat(tensor.getDataType()).as(name).isEqualTo(form.type());
          assertThat(tensor.getShape())
              .as(name)
              .isEqualTo(new Shape(size()).addAll(new Shape(form.shape())));
          List<Number> due = rows.stream().flatMap(row -> row.get(name).stream()).toList();
          if (name.equals("norm")) {
            checkClose(tensor, due.stream().mapToDouble(Number::doubleValue));
          } else {
            assertThat(read(tensor)).as(name).isEqualTo(due);
          }
        });
  }

  static void checkClose(NDArray tensor, DoubleStream due) {
    assertThat(read(tensor).stream().mapToDouble(Number::doubleValue).toArray())
        .containsExactly(due.toArray(), org.assertj.core.data.Offset.offset(1e-6));
  }

  /** Longs or doubles, in row-major order. */
  static List<Number> read(NDArray tensor) {
    if (tensor.isEmpty()) {
      return List.of();
    }
    return tensor.getDataType().isFloating()
        ? Arrays.stream(tensor.toType(DataType.FLOAT64, false).toDoubleArray())
            .mapToObj(value -> (Number) value)
            .toList()
        : Arrays.stream(tensor.toType(DataType.INT64, false).toLongArray())
            .mapToObj(value -> (Number) value)
            .toList();
  }
}
