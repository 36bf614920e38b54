package io.graphflux.split;

import io.graphflux.frame.Frame;
import java.util.stream.IntStream;

/** A way to cut one type's shuffled nodes in three. */
sealed interface SplitRule permits RatioRule, ClassRule {
  record Parts(IntStream train, IntStream val, IntStream test) {}

  boolean appliesTo(Frame nodes);

  Parts divide(Frame nodes, int[] shuffled);
}
