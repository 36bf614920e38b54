package io.graphflux.graph.internal.fit;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * Finds the training rows, from which feature statistics are computed. The caller pins the graph.
 */
final class TrainingRows {
  private TrainingRows() {}

  /**
   * Those of a node type or relation that neither its own splits, nor those of a list's graphs, nor
   * the end of another type's training period hold out.
   */
  static BitSet of(Graph graph, Part part, Frame frame, Map<String, Column> splits) {
    if (frame.length() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "Features are fitted on fewer than 2^31 rows, and "
              + part
              + " has "
              + Messages.count(frame.length())
              + ". Fit them on a part of the rows, and import all rows like that store.");
    }
    BitSet rows = notHeldOut((int) frame.length(), splits);
    Members list = graph.members();
    if (list != null) {
      BitSet graphs = notHeldOut(list.count(), list.splits());
      IntStream.range(0, list.count())
          .filter(each -> !graphs.get(each))
          .forEach(
              each -> rows.clear((int) list.start(part, each), (int) list.start(part, each + 1)));
    }
    if (named(splits, Names.TRAIN).isEmpty()) {
      Part.all(graph.info()).stream()
          .flatMap(other -> named(other.info(graph.info()).splitEnds(), Names.TRAIN).stream())
          .forEach(end -> clearFrom(end, frame, rows));
    }
    return rows;
  }

  /** The split train, or if there is none all rows; less those of val and test. */
  private static BitSet notHeldOut(int count, Map<String, Column> splits) {
    BitSet rows = new BitSet(count);
    named(splits, Names.TRAIN)
        .ifPresentOrElse(ids -> set(rows, ids, true), () -> rows.set(0, count));
    for (String name : List.of(Names.VAL, Names.TEST)) {
      named(splits, name).ifPresent(ids -> set(rows, ids, false));
    }
    return rows;
  }

  private static void set(BitSet rows, Column ids, boolean value) {
    LongUnaryOperator id = Elements.integers(ids);
    for (long i = 0; i < ids.length(); i++) {
      rows.set((int) id.applyAsLong(i), value);
    }
  }

  private static void clearFrom(SplitEnd end, Frame frame, BitSet rows) {
    Column times = frame.columns().get(end.column());
    if (times != null && Elements.holdsTimes(times.type())) {
      LongUnaryOperator time = Elements.integers(times);
      IntStream.range(0, (int) frame.length())
          .filter(row -> time.applyAsLong(row) >= end.end())
          .forEach(rows::clear);
    }
  }

  private static <T> Optional<T> named(Map<String, T> bySplit, String name) {
    return SplitNames.find(bySplit.keySet(), name).map(bySplit::get);
  }
}
