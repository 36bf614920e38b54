package io.graphflux.files.internal;

import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.stream.LongStream;

/** Offsets that divide entries among owners, as those of a compressed sparse matrix do. */
public final class Offsets {
  private Offsets() {}

  /**
   * Checks that there is an offset for each owner and one more, rising from 0 to {@code entries}.
   *
   * @throws IllegalArgumentException if not
   */
  public static void check(Rows offsets, long owners, long entries) {
    if (owners < 0
        || offsets.count() != owners + 1
        || offsets.integer(0) != 0
        || offsets.integer(owners) != entries
        || LongStream.range(0, owners).anyMatch(i -> offsets.integer(i) > offsets.integer(i + 1))) {
      throw new IllegalArgumentException(
          "it needs " + (owners + 1) + " offsets that rise from 0 to " + entries);
    }
  }

  /** Checks the offsets, and gives the owner of each entry as int32. */
  public static Rows owners(Rows offsets, int owners, long entries, Space space) {
    check(offsets, owners, entries);
    Rows result = Rows.allocate(space, entries, Integer.BYTES);
    long entry = 0;
    for (int owner = 0; owner < owners; owner++) {
      for (long end = offsets.integer(owner + 1L); entry < end; entry++) {
        result.putInteger(entry, owner);
      }
    }
    return result;
  }
}
