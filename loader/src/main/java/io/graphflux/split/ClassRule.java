package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits by class: so many nodes of each class for train and val, and then any totals from those
 * that are left.
 */
record ClassRule(
    int train, int valPerClass, @Nullable Integer valCount, @Nullable Integer testCount)
    implements SplitRule {
  static final int VAL_PER_CLASS = 30;

  ClassRule {
    if (train < 0
        || valPerClass < 0
        || (valCount != null && valCount < 0)
        || (testCount != null && testCount < 0)) {
      throw new IllegalArgumentException("The counts of a split cannot be negative.");
    }
  }

  @Override
  public boolean appliesTo(Items items) {
    return items.hasLabels();
  }

  @Override
  public String need() {
    return "A split by class needs a node column y or label. Import with "
        + Setting.LABEL
        + ", or split by ratio.";
  }

  @Override
  public Parts divide(Items items) {
    Column labels = items.labels();
    Parts parts = new Parts(Parts.USUAL, items.count());
    Map<Long, Long> seen = new TreeMap<>();

    IntStream.Builder others = IntStream.builder();
    for (int node : items.order()) {
      long label = labels.getLong(node);
      if (label >= 0) {
        long rank = seen.merge(label, 1L, Long::sum);
        if (rank - train <= valPerClass) {
          parts.put(node, rank <= train ? Parts.TRAIN : Parts.VAL);
        } else {
          others.add(node);
        }
      }
    }
    seen.forEach((label, size) -> checkSize(labels.type(), label, size));
    int[] rest = others.build().toArray();
    int valEnd = valCount == null ? 0 : valCount;
    long testEnd = testCount == null ? Math.max(valEnd, rest.length) : (long) valEnd + testCount;
    if (testEnd > rest.length) {
      throw new SettingException(
          "The split needs "
              + testEnd
              + " more labelled nodes after those of each class, but "
              + rest.length
              + " are left. Lower "
              + Setting.VAL_COUNT
              + " or "
              + Setting.TEST_COUNT
              + ".");
    }
    for (int i = 0; i < testEnd; i++) {
      parts.put(rest[i], i < valEnd ? Parts.VAL : Parts.TEST);
    }
    return parts;
  }

  private void checkSize(ColumnType type, long label, long size) {
    long needed = (long) train + valPerClass;
    if (size <= needed) {
      String name =
          label < type.classes().size()
              ? Messages.quote(type.classes().get((int) label))
              : Long.toString(label);
      throw new SettingException(
          "Class "
              + name
              + " has "
              + size
              + " nodes, and the split needs more than "
              + needed
              + ". Lower "
              + Setting.PER_CLASS
              + " or "
              + Setting.VAL_PER_CLASS
              + ".");
    }
  }
}
