package io.graphflux.files.internal.npy;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.Names;
import java.util.stream.IntStream;

/** Splits as array formats give them. */
public final class Splits {
  private Splits() {}

  /** Others' {@code valid} and {@code validation} are our {@code val}. */
  public static String name(String given) {
    return given.equals("valid") || given.equals("validation") ? Names.VAL : given;
  }

  /** The rows that are not 0. */
  public static int[] ofMask(Column mask) {
    return IntStream.range(0, (int) mask.length()).filter(row -> mask.getLong(row) != 0).toArray();
  }
}
