package io.graphflux.live.internal.event;

import java.util.Arrays;

/** An append-only list with one writer and lock-free readers. */
public final class AppendOnlyList<T> {
  private volatile Object[] values = new Object[8];
  private volatile int size;

  public void add(T value) {
    int at = size;
    if (at == values.length) {
      values = Arrays.copyOf(values, Math.multiplyExact(2, at));
    }
    values[at] = value;
    size = at + 1;
  }

  /** For a list that no other thread has seen. */
  void set(int index, T value) {
    values[index] = value;
  }

  /** Likewise. */
  void truncate(int newSize) {
    size = newSize;
  }

  public int size() {
    return size;
  }

  @SuppressWarnings("unchecked") // Only add and set fill the array.
  public T get(int index) {
    return (T) values[index];
  }
}
