package io.graphflux.index.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Columns;
import io.graphflux.frame.internal.Elements;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import io.graphflux.memory.internal.Space;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The operations of an {@code Index}, on columns. Results are in memory that the garbage collector
 * frees.
 */
public final class ColumnKernels implements Kernels<Column> {
  public static final ColumnKernels INSTANCE = new ColumnKernels();

  private ColumnKernels() {}

  @Override
  public long length(Column values) {
    return values.length();
  }

  @Override
  public boolean isWide(Column values) {
    return values.type().element() == ElementType.INT64;
  }

  @Override
  public Extent extent(Column values) {
    return read(
        values,
        at -> {
          long min = Long.MAX_VALUE;
          long max = Long.MIN_VALUE;
          for (long i = 0; i < values.length(); i++) {
            min = Math.min(min, at.applyAsLong(i));
            max = Math.max(max, at.applyAsLong(i));
          }
          return new Extent(min, max);
        });
  }

  @Override
  public boolean ascends(Column values) {
    return read(
        values,
        at ->
            LongStream.range(1, values.length())
                .allMatch(i -> at.applyAsLong(i - 1) <= at.applyAsLong(i)));
  }

  @Override
  public long[] toArray(Column values) {
    return values.toLongArray();
  }

  @Override
  public Column of(long[] values, Column beside) {
    return Column.of(values);
  }

  @Override
  public Column positions(Column values) {
    return build(values.length(), true, i -> i);
  }

  @Override
  public Column convert(Column values, boolean wide) {
    return read(values, at -> build(values.length(), wide, at));
  }

  @Override
  public Order<Column> sort(Column values, boolean descending) {
    long[] keys = values.toLongArray();
    if (descending) {
      Arrays.setAll(keys, i -> ~keys[i]);
    }
    int[] order = Search.order(keys, keys.length);
    Column permutation = build(order.length, true, i -> order[(int) i]);
    return new Order<>(select(values, permutation), permutation);
  }

  @Override
  public Column cat(List<Column> parts) {
    boolean wide = isWide(parts.get(0));
    Rows all =
        Rows.allocate(
            Space.COLLECTED,
            parts.stream().mapToLong(Column::length).sum(),
            wide ? Long.BYTES : Integer.BYTES);
    long first = 0;
    for (Column part : parts) {
      long start = first;
      first +=
          read(
              part,
              at -> {
                LongStream.range(0, part.length())
                    .forEach(i -> all.putInteger(start + i, at.applyAsLong(i)));
                return part.length();
              });
    }
    return column(all);
  }

  @Override
  public Column flip(Column values) {
    return pick(values, values.length(), i -> values.length() - 1 - i);
  }

  @Override
  public Column select(Column values, Column positions) {
    return read(positions, at -> pick(values, positions.length(), at));
  }

  @Override
  public Column slice(Column values, long start, long stop, long step) {
    return step == 1
        ? values.lifetime().pinned(() -> Columns.slice(values, start, stop))
        : pick(values, stop == start ? 0 : (stop - start - 1) / step + 1, i -> start + i * step);
  }

  @Override
  public Column mask(Column values, Column mask) {
    if (!mask.type().equals(ColumnType.of(ElementType.BOOL))) {
      throw new IllegalArgumentException("A mask is a vector of bools, not " + mask + ".");
    }
    long[] kept =
        read(
            mask,
            at -> LongStream.range(0, mask.length()).filter(i -> at.applyAsLong(i) != 0).toArray());
    return pick(values, kept.length, i -> kept[(int) i]);
  }

  @Override
  public Column combine(
      Column first, long a, @Nullable Column second, long b, long c, boolean wide) {
    Function<LongUnaryOperator, Column> plus =
        other ->
            read(
                first,
                at ->
                    build(
                        first.length(),
                        wide,
                        i -> a * at.applyAsLong(i) + b * other.applyAsLong(i) + c));
    return second == null ? plus.apply(i -> 0) : read(second, plus);
  }

  @Override
  public Column indptr(Column values, long dimSize) {
    long[] below = {0};
    return read(
        values,
        at ->
            build(
                dimSize + 1,
                isWide(values),
                bound -> {
                  while (below[0] < values.length() && at.applyAsLong(below[0]) < bound) {
                    below[0]++;
                  }
                  return below[0];
                }));
  }

  private Column pick(Column values, long count, LongUnaryOperator position) {
    return read(values, at -> build(count, isWide(values), position.andThen(at)));
  }

  private static <T> T read(Column values, Function<LongUnaryOperator, T> work) {
    return values.lifetime().read(FileCheck.VALUE, () -> work.apply(Elements.integers(values)));
  }

  /** Asks for the values in order. */
  private static Column build(long count, boolean wide, LongUnaryOperator value) {
    Rows rows = Rows.allocate(Space.COLLECTED, count, wide ? Long.BYTES : Integer.BYTES);
    for (long i = 0; i < count; i++) {
      rows.putInteger(i, value.applyAsLong(i));
    }
    return column(rows);
  }

  private static Column column(Rows rows) {
    return new Column(
        ColumnType.of(rows.width() == Long.BYTES ? ElementType.INT64 : ElementType.INT32),
        rows,
        Lifetime.COLLECTED,
        null);
  }
}
