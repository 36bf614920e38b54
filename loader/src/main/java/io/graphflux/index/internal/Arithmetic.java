package io.graphflux.index.internal;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/**
 * Adds a multiple of an index, and a number, to an index. Where the known bounds prove that the
 * result fits and is not negative, no value is read.
 */
public final class Arithmetic {
  private Arithmetic() {}

  /** {@code first + multiplier * second}, where an index of one value counts as that number. */
  public static <V> IndexState<V> add(
      Kernels<V> kernels, IndexState<V> first, IndexState<V> second, long multiplier) {
    long firstLength = kernels.length(first.values());
    long secondLength = kernels.length(second.values());
    boolean wide = kernels.isWide(first.values()) || kernels.isWide(second.values());
    if (firstLength == secondLength) {
      return combine(
          kernels,
          new Sum<>(List.of(new Term<>(first, 1), new Term<>(second, multiplier)), BigInteger.ZERO),
          wide);
    }
    if (secondLength == 1) {
      return combine(
          kernels,
          new Sum<>(
              List.of(new Term<>(first, 1)),
              product(kernels.toArray(second.values())[0], multiplier)),
          wide);
    }
    if (firstLength == 1) {
      return combine(
          kernels,
          new Sum<>(
              List.of(new Term<>(second, multiplier)),
              product(kernels.toArray(first.values())[0], 1)),
          wide);
    }
    throw new IllegalArgumentException(
        "Indices are added value by value, so their lengths must be equal or 1, not "
            + firstLength
            + " and "
            + secondLength
            + ".");
  }

  public static <V> IndexState<V> add(
      Kernels<V> kernels, IndexState<V> index, long number, long multiplier) {
    return combine(
        kernels,
        new Sum<>(List.of(new Term<>(index, 1)), product(number, multiplier)),
        kernels.isWide(index.values()));
  }

  private record Term<V>(IndexState<V> index, long factor) {
    boolean isBounded() {
      return index.dimSize() != IndexState.UNKNOWN;
    }
  }

  private record Sum<V>(List<Term<V>> terms, BigInteger constant) {
    /** Above every result, if no term is negative and those that add are bounded. */
    Optional<BigInteger> bound() {
      List<Term<V>> adding = terms.stream().filter(term -> term.factor() > 0).toList();
      if (!adding.stream().allMatch(Term::isBounded)) {
        return Optional.empty();
      }
      return Optional.of(
          adding.stream()
              .map(term -> product(term.index().dimSize(), term.factor()))
              .reduce(BigInteger::add)
              .orElse(BigInteger.ONE)
              .add(constant));
    }
  }

  private static <V> IndexState<V> combine(Kernels<V> kernels, Sum<V> sum, boolean wide) {
    boolean rises = sum.terms().stream().allMatch(term -> term.factor() >= 0);
    boolean sorted = rises && sum.terms().stream().allMatch(term -> term.index().sorted());
    Optional<BigInteger> bound =
        sum.bound().filter(value -> value.signum() >= 0 && value.bitLength() < Long.SIZE);
    long dimSize = bound.map(BigInteger::longValue).orElse(IndexState.UNKNOWN);
    boolean proven =
        rises
            && sum.constant().signum() >= 0
            && bound.isPresent()
            && (wide || dimSize <= Integer.MAX_VALUE + 1L);
    if (proven || kernels.length(sum.terms().get(0).index().values()) == 0) {
      return new IndexState<>(compute(kernels, sum, wide), dimSize, sorted);
    }
    checkFitsInt64(kernels, sum);
    V values = compute(kernels, sum, true);
    Kernels.Extent extent = kernels.extent(values);
    if (!wide) {
      checkFitsInt32(extent);
    }
    return new IndexState<>(
        wide ? values : kernels.convert(values, false),
        extent.min() >= 0 && extent.max() < dimSize ? dimSize : IndexState.UNKNOWN,
        sorted);
  }

  public static void checkFitsInt32(Kernels.Extent extent) {
    long furthest = extent.min() < Integer.MIN_VALUE ? extent.min() : extent.max();
    if (furthest != (int) furthest) {
      throw new IllegalArgumentException(
          "The value " + furthest + " does not fit int32. Use an int64 index.");
    }
  }

  private static <V> void checkFitsInt64(Kernels<V> kernels, Sum<V> sum) {
    BigInteger low = sum.constant();
    BigInteger high = low;
    for (Term<V> term : sum.terms()) {
      Kernels.Extent extent = kernels.extent(term.index().values());
      BigInteger one = product(extent.min(), term.factor());
      BigInteger other = product(extent.max(), term.factor());
      low = low.add(one.min(other));
      high = high.add(one.max(other));
    }
    if (Math.max(low.bitLength(), high.bitLength()) >= Long.SIZE) {
      throw new IllegalArgumentException(
          "The result would lie from " + low + " to " + high + ", beyond int64.");
    }
  }

  /** Steps on the way may wrap around, which changes no result that fits. */
  private static <V> V compute(Kernels<V> kernels, Sum<V> sum, boolean wide) {
    Term<V> first = sum.terms().get(0);
    Term<V> last = sum.terms().get(sum.terms().size() - 1);
    return kernels.combine(
        first.index().values(),
        first.factor(),
        sum.terms().size() == 1 ? null : last.index().values(),
        last.factor(),
        sum.constant().longValue(),
        wide);
  }

  private static BigInteger product(long one, long other) {
    return BigInteger.valueOf(one).multiply(BigInteger.valueOf(other));
  }
}
