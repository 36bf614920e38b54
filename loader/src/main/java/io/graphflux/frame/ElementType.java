package io.graphflux.frame;

import java.util.Locale;

/** The kind of value that a column holds. Its {@code toString} is its name in JSON. */
public enum ElementType {
  FLOAT16(2),
  BFLOAT16(2),
  FLOAT32(4),
  FLOAT64(8),
  UINT8(1),
  INT8(1),
  INT16(2),
  INT32(4),
  INT64(8),
  /** One byte, 0 or 1. */
  BOOL(1),
  /** UTF-8 of any length. */
  TEXT(0);

  private final int bytes;

  ElementType(int bytes) {
    this.bytes = bytes;
  }

  /** The size of one element; 0 for text, whose size varies. */
  public int bytes() {
    return bytes;
  }

  public boolean isFloatingPoint() {
    return this == FLOAT16 || this == BFLOAT16 || this == FLOAT32 || this == FLOAT64;
  }

  /** Whether the values are whole numbers. Booleans are: 0 and 1. */
  public boolean isInteger() {
    return this != TEXT && !isFloatingPoint();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
