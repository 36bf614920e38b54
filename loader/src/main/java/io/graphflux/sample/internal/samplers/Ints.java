package io.graphflux.sample.internal.samplers;

import java.util.Arrays;

/** A growable list of ints. The built-in samplers use only public API, so not {@code IntList}. */
final class Ints {
  private int[] values = new int[16];
  private int size;

  int size() {
    return size;
  }

  void add(int value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size);
    }
    values[size++] = value;
  }

  int[] toArray() {
    return Arrays.copyOf(values, size);
  }
}
