package io.graphflux.files.internal.columnar;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.ValueVector;

/** One column of one Arrow batch, read alike however it is laid out. */
sealed interface Cells {
  /** The type of a single value, or of a list's items. Empty if the column has none we can keep. */
  Optional<ColumnType> itemType();

  boolean isNull(int row);

  /** The value as a text table would have it. A null is empty. */
  String text(int row);

  /** A list's length at each depth, with -1 where its sublists differ. A scalar has none. */
  default List<Integer> shape(int row) {
    return List.of();
  }

  /** Gives the place of each number in a row, in row-major order. */
  default void forEachNumber(int row, ObjIntConsumer<Numeric> action) {}

  default boolean hasNumbers() {
    return false;
  }

  /** Numbers and booleans. {@code whole} throws {@link ArithmeticException} if int64 won't do. */
  record Numeric(
      ValueVector vector,
      ElementType element,
      IntToLongFunction whole,
      IntToDoubleFunction real,
      IntFunction<String> spelling)
      implements Cells {
    @Override
    public Optional<ColumnType> itemType() {
      return Optional.of(ColumnType.of(element));
    }

    @Override
    public boolean isNull(int row) {
      return vector.isNull(row);
    }

    @Override
    public String text(int row) {
      return isNull(row) ? "" : spelling.apply(row);
    }

    @Override
    public void forEachNumber(int row, ObjIntConsumer<Numeric> action) {
      action.accept(this, row);
    }

    @Override
    public boolean hasNumbers() {
      return true;
    }
  }

  /** Text and times. A column of nothing but nulls has no type, nor has one that folders name. */
  record Spelled(IntPredicate nulls, Optional<ColumnType> itemType, IntFunction<String> spelling)
      implements Cells {
    @Override
    public boolean isNull(int row) {
      return nulls.test(row);
    }

    @Override
    public String text(int row) {
      return isNull(row) ? "" : spelling.apply(row);
    }
  }

  /** Lists of numbers, or of such lists. */
  record Lists(ValueVector vector, IntUnaryOperator start, IntUnaryOperator end, Cells items)
      implements Cells {
    @Override
    public Optional<ColumnType> itemType() {
      return items.itemType();
    }

    @Override
    public boolean isNull(int row) {
      return vector.isNull(row);
    }

    @Override
    public String text(int row) {
      List<String> texts = places(row).mapToObj(items::text).toList();
      return texts.isEmpty() ? "" : texts.toString();
    }

    @Override
    public List<Integer> shape(int row) {
      List<Integer> shape = new ArrayList<>(List.of((int) places(row).count()));
      if (items instanceof Lists) {
        List<List<Integer>> inner = places(row).mapToObj(items::shape).distinct().toList();
        shape.addAll(inner.size() == 1 ? inner.get(0) : List.of(-1));
      }
      return shape;
    }

    @Override
    public void forEachNumber(int row, ObjIntConsumer<Numeric> action) {
      places(row).forEach(item -> items.forEachNumber(item, action));
    }

    @Override
    public boolean hasNumbers() {
      return true;
    }

    private IntStream places(int row) {
      return isNull(row)
          ? IntStream.empty()
          : IntStream.range(start.applyAsInt(row), end.applyAsInt(row));
    }
  }

  /** Positions in a dictionary of {@code size} values. */
  record Coded(BaseIntVector codes, Cells values, int size) implements Cells {
    @Override
    public Optional<ColumnType> itemType() {
      return values.itemType();
    }

    @Override
    public boolean isNull(int row) {
      return codes.isNull(row) || values.isNull(code(row));
    }

    @Override
    public String text(int row) {
      return isNull(row) ? "" : values.text(code(row));
    }

    @Override
    public List<Integer> shape(int row) {
      return isNull(row) ? List.of() : values.shape(code(row));
    }

    @Override
    public void forEachNumber(int row, ObjIntConsumer<Numeric> action) {
      if (!codes.isNull(row)) {
        values.forEachNumber(code(row), action);
      }
    }

    @Override
    public boolean hasNumbers() {
      return values.hasNumbers();
    }

    private int code(int row) {
      return (int) Objects.checkIndex(codes.getValueAsLong(row), size);
    }
  }

  /** A column that no graph can hold. {@code kind} says what it is. */
  record Unsupported(String kind) implements Cells {
    @Override
    public Optional<ColumnType> itemType() {
      return Optional.empty();
    }

    @Override
    public boolean isNull(int row) {
      return true;
    }

    @Override
    public String text(int row) {
      return "";
    }
  }
}
