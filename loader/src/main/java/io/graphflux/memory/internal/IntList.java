package io.graphflux.memory.internal;

import java.util.Arrays;

/**
 * A growable {@code int} array that hot loops fill directly, and that is reused between batches.
 */
public final class IntList implements RowIds {
  private int[] values;
  private int size;

  public IntList() {
    values = new int[0];
  }

  /** Views an array without copying it. */
  public IntList(int... values) {
    this.values = values;
    size = values.length;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public long get(int index) {
    return values[index];
  }

  @Override
  public int stretchAt(int index) {
    int shift = values[index] - index;
    int end = index + 1;
    while (end < size && values[end] - end == shift) {
      end++;
    }
    return end - index;
  }

  /** The backing array, until the list next grows. */
  public int[] array() {
    return values;
  }

  /** The backing array, with room for {@code more} values after the last. */
  public int[] reserve(int more) {
    if (more > values.length - size) {
      values = Arrays.copyOf(values, grownCapacity(size, more));
    }
    return values;
  }

  /** Replaces the contents by a copy of an array. */
  public void set(int[] all) {
    size = 0;
    System.arraycopy(all, 0, reserve(all.length), 0, all.length);
    size = all.length;
  }

  public void add(int value) {
    reserve(1)[size++] = value;
  }

  /** Sets the size, within the room that was reserved. */
  public void resize(int newSize) {
    size = newSize;
  }

  public int[] toArray() {
    return Arrays.copyOf(values, size);
  }

  @Override
  public void copyTo(Region target, long offset) {
    target.slice(offset, (long) size * Integer.BYTES).buffer().asIntBuffer().put(values, 0, size);
  }

  static int grownCapacity(int size, int more) {
    int needed = Math.addExact(size, more);
    return (int) Math.max(needed, Math.min(needed + needed / 2L + 16, Integer.MAX_VALUE - 8));
  }
}
