package io.graphflux.index;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.ElementType;
import io.graphflux.index.internal.Arithmetic;
import io.graphflux.index.internal.IndexState;
import io.graphflux.index.internal.Kernels;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * An int32 or int64 vector with optional metadata, like PyG's {@code Index}: a {@link #dimSize}
 * above all its values, whether they are sorted, and their {@link #indptr}. {@link Index} holds it
 * on Arrow memory, and {@code DeviceIndex} on a DJL device. Both are immutable. Metadata that a
 * caller sets is trusted until {@link #validate}. {@link Index} lists what each operation keeps of
 * it. Only GraphFlux extends this class.
 *
 * @param <I> the kind of index
 * @param <V> the kind of plain vector
 */
public abstract class AbstractIndex<I extends AbstractIndex<I, V>, V> {
  private static final long LONGEST_INDPTR = Integer.MAX_VALUE - 8;
  private static final int LONGEST_SHOWN = 10;

  private final Kernels<V> kernels;
  private volatile IndexState<V> state;

  /** A sorted index, and for each of its values the position that it came from. */
  public record Sorted<I>(I index, I permutation) {}

  @Internal
  protected AbstractIndex(Kernels<V> kernels, IndexState<V> state) {
    this.kernels = kernels;
    this.state = state;
  }

  @Internal
  protected abstract I with(IndexState<V> next);

  @Internal
  public IndexState<V> state() {
    return state;
  }

  /** The plain vector, without a copy. */
  public V values() {
    return state.values();
  }

  public long length() {
    return kernels.length(values());
  }

  /** int32 or int64. */
  public ElementType type() {
    return isWide() ? ElementType.INT64 : ElementType.INT32;
  }

  /** A size above every value, if one is known. */
  public OptionalLong dimSize() {
    return isBounded() ? OptionalLong.of(state.dimSize()) : OptionalLong.empty();
  }

  /** Whether the values are known to ascend. */
  public boolean isSorted() {
    return state.sorted();
  }

  /** Whether {@link #indptr} is cached, so that it costs nothing. */
  public boolean hasIndptr() {
    return state.indptr() != null;
  }

  /** Claims a {@link #dimSize}, without looking at the values. */
  public I withDimSize(long size) {
    if (size < 0) {
      throw new IllegalArgumentException("An index's dimSize cannot be " + size + ".");
    }
    return size == state.dimSize() ? with(state) : make(values(), size, isSorted());
  }

  /** The same values with no known dimSize: PyG's {@code dim_resize_(None)}. */
  public I withoutDimSize() {
    return make(values(), IndexState.UNKNOWN, isSorted());
  }

  /** Claims that the values ascend, without looking at them. */
  public I markSorted() {
    return isSorted() ? with(state) : make(values(), state.dimSize(), true);
  }

  /**
   * This index, once its values are seen to be as it claims.
   *
   * @throws IllegalArgumentException if one is negative or too large, or they are wrongly marked
   *     sorted
   */
  public I validate() {
    if (length() > 0) {
      kernels.extent(values()).checkedMax(isBounded() ? state.dimSize() - 1 : Long.MAX_VALUE);
    }
    if (isSorted() && !kernels.ascends(values())) {
      throw new IllegalArgumentException("The index is marked sorted, but is not. Sort it.");
    }
    return with(state);
  }

  /** With a dimSize, if need be the largest value plus one, and if it is sorted with its indptr. */
  public I fillCache() {
    long size =
        isBounded()
            ? state.dimSize()
            : length() == 0 ? 0 : kernels.extent(values()).checkedMax(Long.MAX_VALUE - 1) + 1;
    if (isSorted() && !hasIndptr()) {
      return with(new IndexState<>(values(), size, true, computeIndptr(size), state.parts()));
    }
    return with(new IndexState<>(values(), size, isSorted(), state.indptr(), state.parts()));
  }

  /**
   * For a sorted index, {@code dimSize + 1} offsets: value v lies from {@code indptr[v]} up to
   * {@code indptr[v + 1]}. They are computed once, and this index then knows its dimSize too.
   */
  public V indptr() {
    if (!isSorted()) {
      throw new IllegalArgumentException("Only a sorted index has an indptr. Sort it first.");
    }
    state = fillCache().state();
    return requireNonNull(state.indptr());
  }

  /** With another dimSize, which must be above every value. A cached indptr grows or is cut. */
  public I dimResize(long size) {
    I resized = withDimSize(size);
    if ((!isBounded() || size < state.dimSize()) && length() > 0) {
      kernels.extent(values()).checkedMax(size - 1);
    }
    V cached = state.indptr();
    if (cached == null) {
      return resized;
    }
    V indptr =
        size <= state.dimSize() ? kernels.slice(cached, 0, size + 1, 1) : computeIndptr(size);
    return with(new IndexState<>(values(), size, true, indptr, List.of()));
  }

  /** A copy in memory of its own. */
  public I copy() {
    return with(state.map(vector -> kernels.convert(vector, isWide())));
  }

  /** As int32 or int64. A value that does not fit is an error. */
  public I to(ElementType type) {
    if (type != ElementType.INT32 && type != ElementType.INT64) {
      throw new IllegalArgumentException(
          "An index is int32 or int64, not " + type + ". Convert its values().");
    }
    if (type == type()) {
      return with(state);
    }
    if (type == ElementType.INT32 && length() > 0) {
      boolean proven = isBounded() && state.dimSize() <= Integer.MAX_VALUE + 1L;
      Arithmetic.checkFitsInt32(
          proven ? new Kernels.Extent(0, hasIndptr() ? length() : 0) : kernels.extent(values()));
    }
    return with(state.map(vector -> kernels.convert(vector, type == ElementType.INT64)));
  }

  /** In ascending order, with equal values as they were. A sorted index is not sorted again. */
  public Sorted<I> sort() {
    return isSorted()
        ? new Sorted<>(with(state), make(kernels.positions(values()), length(), true))
        : sort(false);
  }

  /** In descending order, with equal values as they were. */
  public Sorted<I> sortDescending() {
    return sort(true);
  }

  private Sorted<I> sort(boolean descending) {
    Kernels.Order<V> order = kernels.sort(values(), descending);
    return new Sorted<>(
        make(order.values(), state.dimSize(), !descending),
        make(order.permutation(), length(), false));
  }

  /** This index and then the others, in the widest of their types. {@link #parts} undoes it. */
  public I cat(List<I> others) {
    List<I> all = Stream.concat(Stream.of(with(state)), others.stream()).toList();
    ElementType type =
        all.stream().anyMatch(part -> part.type() == ElementType.INT64)
            ? ElementType.INT64
            : ElementType.INT32;
    List<IndexState.Piece> pieces =
        all.stream()
            .map(
                part ->
                    new IndexState.Piece(
                        part.length(),
                        part.state().dimSize(),
                        part.isSorted(),
                        part.type() == ElementType.INT64))
            .toList();
    List<IndexState.Piece> filled = pieces.stream().filter(piece -> piece.length() > 0).toList();
    boolean bounded = all.stream().allMatch(part -> part.dimSize().isPresent());
    return with(
        new IndexState<>(
            kernels.cat(all.stream().map(part -> part.to(type).values()).toList()),
            bounded
                ? pieces.stream().mapToLong(IndexState.Piece::dimSize).max().orElseThrow()
                : IndexState.UNKNOWN,
            filled.size() <= 1 && filled.stream().allMatch(IndexState.Piece::sorted),
            null,
            pieces));
  }

  /** What this index was joined from, each as it was but for its cache; else itself alone. */
  public List<I> parts() {
    List<I> parts = new ArrayList<>();
    long start = 0;
    for (IndexState.Piece piece : state.parts()) {
      V run = kernels.slice(values(), start, start + piece.length(), 1);
      parts.add(
          make(run, piece.dimSize(), piece.sorted())
              .to(piece.wide() ? ElementType.INT64 : ElementType.INT32));
      start += piece.length();
    }
    return parts.isEmpty() ? List.of(with(state)) : parts;
  }

  /** In reverse order. */
  public I flip() {
    return make(kernels.flip(values()), state.dimSize(), false);
  }

  /** The values at some positions, each from 0 up to the length. */
  public I indexSelect(I positions) {
    if (positions.length() > 0
        && (positions.dimSize().isEmpty() || positions.dimSize().getAsLong() > length())) {
      Kernels.Extent extent = kernels.extent(positions.values());
      checkPosition(extent.min() < 0 ? extent.min() : extent.max(), 0, length() - 1);
    }
    return make(
        kernels.select(values(), positions.values()),
        state.dimSize(),
        isSorted() && positions.isSorted());
  }

  /** The values at some positions, of which a negative one counts from the end. */
  public I take(long... positions) {
    long[] inRange =
        Arrays.stream(positions)
            .map(position -> checkPosition(position, -length(), length() - 1))
            .toArray();
    return make(kernels.select(values(), kernels.of(inRange, values())), state.dimSize(), false);
  }

  /** One value. A negative position counts from the end. */
  public long get(long position) {
    return narrow(checkPosition(position, -length(), length() - 1), 1).toArray()[0];
  }

  /** A view of so many values. A negative start counts from the end. */
  public I narrow(long start, long count) {
    long first = checkPosition(start, -length(), length());
    if (count < 0 || count > length() - first) {
      throw new IllegalArgumentException(
          "An index of "
              + length()
              + " values has no "
              + count
              + " from position "
              + start
              + " on.");
    }
    return slice(first, first + count, 1);
  }

  /**
   * As Python's {@code [start:stop:step]}: a negative bound counts from the end, and one beyond it
   * is the end.
   */
  public I slice(long start, long stop, long step) {
    if (step < 1) {
      throw new IllegalArgumentException(
          "A slice's step is 1 or more, not " + step + ". To reverse, use flip().");
    }
    long first = clamp(start);
    long end = Math.max(first, clamp(stop));
    return step == 1 && end - first == length()
        ? with(state)
        : make(kernels.slice(values(), first, end, step), state.dimSize(), isSorted());
  }

  /** The values where a vector of as many bools is true. */
  public I mask(V keep) {
    if (kernels.length(keep) != length()) {
      throw new IllegalArgumentException(
          "The mask has " + kernels.length(keep) + " values, and the index " + length() + ".");
    }
    return make(kernels.mask(values(), keep), state.dimSize(), isSorted());
  }

  public I add(long number) {
    return add(number, 1);
  }

  /** Plus {@code multiplier * number}. In any sum or difference, an overflow is an error. */
  public I add(long number, long multiplier) {
    return with(Arithmetic.add(kernels, state, number, multiplier));
  }

  /** Plus {@code multiplier * other}, value by value. An index of one value counts as a number. */
  public I add(I other, long multiplier) {
    return with(Arithmetic.add(kernels, state, other.state(), multiplier));
  }

  public I sub(long number) {
    return add(number, -1);
  }

  /** Minus {@code multiplier * number}. */
  public I sub(long number, long multiplier) {
    return add(number, Math.negateExact(multiplier));
  }

  /** Minus {@code multiplier * other}, value by value. */
  public I sub(I other, long multiplier) {
    return add(other, Math.negateExact(multiplier));
  }

  public long[] toArray() {
    return kernels.toArray(values());
  }

  public List<Long> toList() {
    return Arrays.stream(toArray()).boxed().toList();
  }

  /**
   * For example {@code Index([0, 1, 1, 2], int64, dimSize=3, sorted)}. It shows the first few
   * values.
   */
  @Override
  public String toString() {
    String first = Arrays.toString(slice(0, LONGEST_SHOWN, 1).toArray());
    return getClass().getSimpleName()
        + "("
        + (length() > LONGEST_SHOWN
            ? first.replace("]", ", ... " + Messages.count(length()) + " in all]")
            : first)
        + ", "
        + type()
        + (isBounded() ? ", dimSize=" + state.dimSize() : "")
        + (isSorted() ? ", sorted" : "")
        + ")";
  }

  private I make(V values, long dimSize, boolean sorted) {
    return with(new IndexState<>(values, dimSize, sorted));
  }

  private boolean isWide() {
    return kernels.isWide(values());
  }

  private boolean isBounded() {
    return state.dimSize() != IndexState.UNKNOWN;
  }

  private V computeIndptr(long size) {
    if (size >= LONGEST_INDPTR || (!isWide() && length() > Integer.MAX_VALUE)) {
      throw new IllegalArgumentException(
          "An indptr needs a dimSize below "
              + Messages.count(LONGEST_INDPTR)
              + ", and a type that holds the index's length.");
    }
    return kernels.indptr(values(), size);
  }

  private long clamp(long bound) {
    return bound < 0 ? Math.max(0, bound + length()) : Math.min(bound, length());
  }

  private long checkPosition(long position, long least, long most) {
    if (position < least || position > most) {
      throw new IllegalArgumentException(
          "An index of " + length() + " values has no position " + position + ".");
    }
    return position < 0 ? position + length() : position;
  }
}
