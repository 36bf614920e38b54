package io.graphflux.index.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The few computations that an index needs of its values, which are vectors of int32 or, if wide,
 * int64. None checks its arguments against what an index claims.
 */
public interface Kernels<V> {
  /** The smallest and largest value of a vector that is not empty. */
  record Extent(long min, long max) {
    /** The largest value, once all are seen to lie from 0 to {@code most}. */
    public long checkedMax(long most) {
      if (min < 0) {
        throw new IllegalArgumentException("The index has the negative value " + min + ".");
      }
      if (max > most) {
        throw new IllegalArgumentException(
            "The index has the value "
                + max
                + ", which is too large for a dimSize of "
                + (most + 1)
                + ".");
      }
      return max;
    }
  }

  /** Sorted values, and where each came from. */
  record Order<V>(V values, V permutation) {}

  long length(V values);

  boolean isWide(V values);

  /** This and the next two read back from a device. */
  Extent extent(V values);

  boolean ascends(V values);

  long[] toArray(V values);

  /** An int64 vector that lives where {@code beside} does. */
  V of(long[] values, V beside);

  /** 0 up to the length of {@code values}, as int64. */
  V positions(V values);

  /** Always a copy. Narrowing cuts off the high bits. */
  V convert(V values, boolean wide);

  /** Stable. The permutation is int64. */
  Order<V> sort(V values, boolean descending);

  /** Vectors of one type, one after the other. */
  V cat(List<V> parts);

  V flip(V values);

  /** For positions that are in range. */
  V select(V values, V positions);

  /** For bounds that are in range, and a positive step. With a step of 1 it may be a view. */
  V slice(V values, long start, long stop, long step);

  /** The values where a vector of as many bools is true. */
  V mask(V values, V mask);

  /** {@code a * first + b * second + c}, computed in int64, where the second may be absent. */
  V combine(V first, long a, @Nullable V second, long b, long c, boolean wide);

  /** For each i from 0 to {@code dimSize}, how many of the ascending values lie below it. */
  V indptr(V values, long dimSize);
}
