package io.graphflux.live.internal.snapshot;

import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.live.internal.overlay.ErasedNodes;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.RowIds;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses what a batch may not hold or read, since it was deleted or erased. The caller pins the
 * state.
 */
record ErasureCheck(State state, ResolvedViewpoint horizon) {
  /** A deleted node has no edges, so only a seed can be one. */
  void checkBatch(NodeTable nodes, IntList ids, int seeds) {
    int count = state.erased.mayBeIn(horizon.earliest) ? ids.size() : seeds;
    for (int i = 0; i < count; i++) {
      if (state.erased.has(nodes, ids.get(i))) {
        throw ErasedException.holding("The batch", nodes.type, ids.get(i));
      }
      if (i < seeds && nodes.isRemovedBy(ids.get(i), horizon.earliest)) {
        throw new IllegalArgumentException(
            "Node "
                + ids.get(i)
                + " of type "
                + Messages.quote(nodes.type)
                + " was deleted, so it cannot be a seed.");
      }
    }
  }

  /** For a batch that may hold any node of a type. */
  void checkAnyOf(NodeTable nodes) {
    for (Erasure.Node node : state.erased.in(horizon.earliest)) {
      if (node.part() == nodes.index && node.id() < horizon.count(nodes)) {
        throw ErasedException.holding(
            "A batch that a GPU draws from this version", nodes.type, node.id());
      }
    }
  }

  /** A plan's time column decides what any batch holds, wherever its rows lie. */
  void checkTimes(@Nullable String column) {
    if (column != null) {
      state.erased.checkWhole(column, horizon.earliest);
    }
  }

  void checkValues(ColumnRef column, RowIds rows) {
    if (state.erased.mayBeIn(horizon.earliest)) {
      IntStream.range(0, rows.size())
          .mapToLong(rows::get)
          .forEach(ofValues(state.table(column.part()), column.name()));
    }
  }

  /** Gives what refuses an id whose value in a column was erased. */
  LongConsumer ofValues(Table table, String column) {
    if (!state.erased.mayBeIn(horizon.earliest)) {
      return id -> {};
    }
    LongFunction<List<Erasure.Node>> behind = state.erased.behind(table);
    return id -> {
      if (id < horizon.committed(table) && ErasedNodes.takes(behind.apply(id), column)) {
        throw ErasedException.needing(column);
      }
    };
  }
}
