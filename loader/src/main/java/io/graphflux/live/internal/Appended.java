package io.graphflux.live.internal;

import java.util.Arrays;

/** A list that one thread adds to, while others read what was added before they looked. */
final class Appended<T> {
  private volatile Object[] values = new Object[8];
  private volatile int size;

  void add(T value) {
    int at = size;
    if (at == values.length) {
      values = Arrays.copyOf(values, Math.multiplyExact(2, at));
    }
    values[at] = value;
    size = at + 1;
  }

  int size() {
    return size;
  }

  @SuppressWarnings("unchecked") // Only add fills the array.
  T get(int index) {
    return (T) values[index];
  }
}
