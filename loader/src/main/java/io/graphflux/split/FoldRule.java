package io.graphflux.split;

import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Cuts into folds whose sizes differ by at most one. One is {@code val}, and the rest {@code
 * train}.
 */
record FoldRule(int folds, int fold, boolean stratified) implements SplitRule {
  FoldRule {
    if (folds < 2) {
      throw new IllegalArgumentException("There are at least 2 folds, not " + folds + ".");
    }
    if (fold < 0 || fold >= folds) {
      throw new IllegalArgumentException(
          "There is no fold " + fold + ": the folds are 0 to " + (folds - 1) + ".");
    }
  }

  @Override
  public Parts divide(Items items) {
    int count = items.count();
    if (count < folds) {
      throw new SettingException(
          count + " graphs cannot fill " + folds + " folds. Lower " + Setting.FOLDS + ".");
    }
    int[] order = stratified ? byClass(items) : items.order();
    Parts parts = new Parts(List.of(Names.TRAIN, Names.VAL), count);
    for (int place = 0; place < count; place++) {
      // Dealing class after class in turn spreads each evenly.
      boolean chosen =
          stratified
              ? place % folds == fold
              : place >= start(fold, count) && place < start(fold + 1, count);
      parts.put(order[place], chosen ? Parts.VAL : Parts.TRAIN);
    }
    return parts;
  }

  private int start(int number, int count) {
    return number * (count / folds) + Math.min(number, count % folds);
  }

  private static int[] byClass(Items items) {
    if (!items.hasLabels()) {
      throw new SettingException(
          "Stratified folds need a column or label y or label, with a class for each graph. Add"
              + " one, or leave out "
              + Setting.STRATIFIED
              + ".");
    }
    long[] labels = items.labels().toLongArray();
    return Arrays.stream(items.order())
        .boxed()
        .sorted(Comparator.comparingLong(item -> labels[item]))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
