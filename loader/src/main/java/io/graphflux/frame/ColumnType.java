package io.graphflux.frame;

import io.graphflux.frame.internal.Recipe;
import io.graphflux.internal.Internal;
import io.graphflux.memory.internal.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What each row of a column is: a scalar, a tensor of a fixed shape, or a text. Immutable. */
public final class ColumnType {
  private final ElementType element;
  private final List<Integer> shape;
  private final List<String> classes;
  private final @Nullable TimeUnit timeUnit;
  private final long dimSize;
  private final boolean sorted;
  private final @Nullable Recipe recipe;
  private final int width;

  private ColumnType(
      ElementType element, List<Integer> shape, List<String> classes, @Nullable TimeUnit timeUnit) {
    this(element, shape, classes, timeUnit, -1, false, null);
  }

  private ColumnType(
      ElementType element,
      List<Integer> shape,
      List<String> classes,
      @Nullable TimeUnit timeUnit,
      long dimSize,
      boolean sorted,
      @Nullable Recipe recipe) {
    this.recipe = recipe;
    this.dimSize = dimSize;
    this.sorted = sorted;
    this.timeUnit = timeUnit;
    this.element = element;
    this.shape = List.copyOf(shape);
    this.classes = List.copyOf(classes);
    if (element == ElementType.TEXT && !shape.isEmpty()) {
      throw new IllegalArgumentException("A text column has no shape.");
    }
    long elements = 1;
    for (int size : shape) {
      elements *= size;
      if (size < 0 || elements * element.bytes() > Values.CHUNK_BYTES) {
        throw new IllegalArgumentException(
            "A row's shape has no negative size and takes at most 1 GiB, unlike " + shape + ".");
      }
    }
    width = (int) elements;
  }

  /** Rows of this shape; with no shape, scalars. */
  public static ColumnType of(ElementType element, int... shape) {
    return new ColumnType(element, Arrays.stream(shape).boxed().toList(), List.of(), null);
  }

  /** The same type with a name for each of the values 0 to k - 1. */
  public ColumnType withClasses(List<String> names) {
    if (!names.isEmpty() && !element.isInteger()) {
      throw new IllegalArgumentException("Only integers have class names, not " + this + ".");
    }
    return new ColumnType(element, shape, names, timeUnit, dimSize, sorted, recipe);
  }

  /**
   * The same type with what an index knows: a size above every value or -1, and whether they
   * ascend.
   */
  @Internal
  public ColumnType asIndex(long size, boolean ascending) {
    return new ColumnType(element, shape, classes, timeUnit, Math.max(-1, size), ascending, recipe);
  }

  /** The same type, for vectors that are made from other columns; of width 0, until they are. */
  @Internal
  public ColumnType withRecipe(Recipe madeBy) {
    if (!element.isFloatingPoint()
        || shape.size() != 1
        || (width != madeBy.width() && width != 0)) {
      throw new IllegalArgumentException(
          "The recipe makes vectors of " + madeBy.width() + " floats, not " + this + ".");
    }
    return new ColumnType(element, shape, classes, timeUnit, dimSize, sorted, madeBy);
  }

  @Internal
  public Optional<Recipe> recipe() {
    return Optional.ofNullable(recipe);
  }

  @Internal
  public long dimSize() {
    return dimSize;
  }

  @Internal
  public boolean isSorted() {
    return sorted;
  }

  @Internal
  public boolean isIndex() {
    return dimSize >= 0 || sorted;
  }

  /**
   * int64 times since 1970 in UTC, in seconds or a finer unit. A graph's times all have one unit.
   */
  public static ColumnType time(TimeUnit unit) {
    if (unit.compareTo(TimeUnit.SECONDS) > 0) {
      throw new IllegalArgumentException("Times are in seconds or a finer unit, not " + unit + ".");
    }
    return new ColumnType(ElementType.INT64, List.of(), List.of(), unit);
  }

  /** The unit, if the values are times. */
  public Optional<TimeUnit> timeUnit() {
    return Optional.ofNullable(timeUnit);
  }

  public ElementType element() {
    return element;
  }

  /** The shape of one row; empty for a scalar. */
  public List<Integer> shape() {
    return shape;
  }

  /** The names of the values 0 to k - 1; empty if they have none. */
  public List<String> classes() {
    return classes;
  }

  /** The number of elements in a row. */
  public int width() {
    return width;
  }

  /** The size of a row; 0 for text. */
  public int rowBytes() {
    return width * element.bytes();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ColumnType that
        && element == that.element
        && shape.equals(that.shape)
        && classes.equals(that.classes)
        && timeUnit == that.timeUnit
        && dimSize == that.dimSize
        && sorted == that.sorted
        && Objects.equals(recipe, that.recipe);
  }

  @Override
  public int hashCode() {
    return Objects.hash(element, shape, classes, timeUnit, dimSize, sorted, recipe);
  }

  /** For example {@code int64}, {@code float32[3, 4]} or {@code int64 (seconds)}. */
  @Override
  public String toString() {
    return element
        + (shape.isEmpty() ? "" : shape.toString())
        + (timeUnit == null ? "" : " (" + timeUnit.name().toLowerCase(Locale.ROOT) + ")")
        + (dimSize < 0 ? "" : " (below " + dimSize + ")")
        + (sorted ? " (sorted)" : "")
        + (recipe == null ? "" : " (recipe " + recipe.id() + ")");
  }
}
