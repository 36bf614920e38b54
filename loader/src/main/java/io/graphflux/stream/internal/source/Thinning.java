package io.graphflux.stream.internal.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which of a recorded batch's seeds to sample.
 *
 * @param keep the chance of each seed
 * @param column seeds that have one of the spared values in it are always kept
 */
public record Thinning(double keep, @Nullable String column, List<Long> spared) {
  public static final Thinning NONE = new Thinning(1, null, List.of());

  public Thinning {
    if (!(keep > 0 && keep <= 1)) {
      throw new IllegalArgumentException(
          "The share of seeds to keep must be above 0 and at most 1, not " + keep + ".");
    }
    if ((column == null) != spared.isEmpty()) {
      throw new IllegalArgumentException("To spare seeds, give both a column and its values.");
    }
    spared = List.copyOf(spared);
  }
}
