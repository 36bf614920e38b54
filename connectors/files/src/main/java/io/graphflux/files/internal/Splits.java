package io.graphflux.files.internal;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** Turns other tools' mask columns, such as {@code train_mask}, into splits. */
public final class Splits {
  public static final int MOST_SPLITS = 256;

  private Splits() {}

  /**
   * Gives each node type that has no splits those of its masks, and says whether there were any.
   */
  static boolean addFromMasks(Graph graph, GraphBuilder builder, Consumer<String> notices) {
    boolean added = false;
    for (Map.Entry<String, NodeSet> type : graph.nodeSets().entrySet()) {
      for (String split : List.of(Names.TRAIN, "valid", Names.VAL, Names.TEST)) {
        Column mask = type.getValue().columns().columns().get(split + "_mask");
        if (type.getValue().splits().isEmpty()
            && mask != null
            && mask.type().element().isInteger()
            && mask.type().width() == 1) {
          builder.split(type.getKey(), SplitNames.ours(split), rowsWhere(mask, Splits::isMarked));
          notices.accept(
              "The column "
                  + split
                  + "_mask of "
                  + Messages.quote(type.getKey())
                  + " also gives the split "
                  + SplitNames.ours(split)
                  + ".");
          added = true;
        }
      }
    }
    return added;
  }

  /** Whether a mask column's value puts its node into the split. A missing value is -1. */
  public static boolean isMarked(long value) {
    return value > 0;
  }

  /** The rows that are not 0. */
  public static int[] ofMask(Column mask) {
    return rowsWhere(mask, value -> value != 0);
  }

  private static int[] rowsWhere(Column mask, LongPredicate holds) {
    return IntStream.range(0, (int) mask.length())
        .filter(row -> holds.test(mask.getLong(row)))
        .toArray();
  }
}
