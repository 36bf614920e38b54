package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes the first nodes of each class, and then any totals from those that are left. */
record ClassRule(
    int train, int valPerClass, @Nullable Integer valCount, @Nullable Integer testCount)
    implements SplitRule {
  static final int VAL_PER_CLASS = 30;

  private static final List<String> LABEL_COLUMNS = List.of(Names.LABEL, "label");

  ClassRule {
    if (train < 0
        || valPerClass < 0
        || (valCount != null && valCount < 0)
        || (testCount != null && testCount < 0)) {
      throw new IllegalArgumentException("The counts of a split cannot be negative.");
    }
  }

  @Override
  public boolean appliesTo(Frame nodes) {
    return LABEL_COLUMNS.stream().anyMatch(nodes.columns()::containsKey);
  }

  @Override
  public Parts divide(Frame nodes, int[] shuffled) {
    Column labels = labels(nodes);
    Map<Long, Long> seen = new TreeMap<>();
    IntStream.Builder trainNodes = IntStream.builder();
    IntStream.Builder valNodes = IntStream.builder();
    IntStream.Builder others = IntStream.builder();
    for (int node : shuffled) {
      long label = labels.getLong(node);
      if (label >= 0) {
        long rank = seen.merge(label, 1L, Long::sum);
        (rank <= train ? trainNodes : rank - train <= valPerClass ? valNodes : others).add(node);
      }
    }
    seen.forEach((label, size) -> checkSize(labels.type(), label, size));
    int[] rest = others.build().toArray();
    int valEnd = valCount == null ? 0 : valCount;
    long testEnd = testCount == null ? Math.max(valEnd, rest.length) : (long) valEnd + testCount;
    if (testEnd > rest.length) {
      throw new IllegalArgumentException(
          "The split needs "
              + testEnd
              + " more labelled nodes after those of each class, but "
              + rest.length
              + " are left. Lower --val-count or --test-count.");
    }
    return new Parts(
        trainNodes.build(),
        IntStream.concat(valNodes.build(), Arrays.stream(rest, 0, valEnd)),
        Arrays.stream(rest, valEnd, (int) testEnd));
  }

  private void checkSize(ColumnType type, long label, long size) {
    long needed = (long) train + valPerClass;
    if (size <= needed) {
      String name =
          label < type.classes().size()
              ? Messages.quote(type.classes().get((int) label))
              : Long.toString(label);
      throw new IllegalArgumentException(
          "Class "
              + name
              + " has "
              + size
              + " nodes, and the split needs more than "
              + needed
              + ". Lower --per-class or --val-per-class.");
    }
  }

  private static Column labels(Frame nodes) {
    List<String> names = LABEL_COLUMNS.stream().filter(nodes.columns()::containsKey).toList();
    if (names.size() > 1) {
      throw new IllegalArgumentException(
          "The nodes have both y and label, so their class is not clear. Keep one of the two.");
    }
    Column labels = nodes.column(names.get(0));
    if (!labels.type().element().isInteger() || labels.type().width() != 1) {
      throw new IllegalArgumentException(
          "Column "
              + names.get(0)
              + " is "
              + labels.type()
              + ", and a split by class needs one integer a node. Import it with --label, or split"
              + " by ratio.");
    }
    return labels;
  }
}
