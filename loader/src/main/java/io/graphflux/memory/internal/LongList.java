package io.graphflux.memory.internal;

import java.util.Arrays;

/** The 64-bit twin of {@link IntList}. */
public final class LongList implements RowIds {
  private long[] values;
  private int size;

  public LongList() {
    values = new long[0];
  }

  /** Views an array without copying it. */
  public LongList(long... values) {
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
    long shift = values[index] - index;
    int end = index + 1;
    while (end < size && values[end] - end == shift) {
      end++;
    }
    return end - index;
  }

  /** The backing array, until the list next grows. */
  public long[] array() {
    return values;
  }

  /** The backing array, with room for {@code more} values after the last. */
  public long[] reserve(int more) {
    if (more > values.length - size) {
      values = Arrays.copyOf(values, IntList.grownCapacity(size, more));
    }
    return values;
  }

  public void add(long value) {
    reserve(1)[size++] = value;
  }

  /** Sets the size, within the room that was reserved. */
  public void resize(int newSize) {
    size = newSize;
  }

  @Override
  public void copyTo(Region target, long offset) {
    target.slice(offset, (long) size * Long.BYTES).buffer().asLongBuffer().put(values, 0, size);
  }
}
