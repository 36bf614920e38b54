package io.graphflux.graph;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A node type while its graph is being built. */
final class NodeDraft extends TypeDraft {
  private final String type;

  private final @Nullable NodeSet base;
  private long declared = -1;

  NodeDraft(String type) {
    this.type = type;
    base = null;
  }

  NodeDraft(String type, NodeSet base) {
    this.type = type;
    this.base = base;
    declared = base.count();
    columns.putAll(base.columns().columns());
    splits.putAll(base.splits());
    splitEnds.putAll(base.splitEnds());
  }

  void declare(int count) {
    if (count < 0 || (base != null && count != base.count())) {
      throw new IllegalArgumentException(
          "Node type " + Messages.quote(type) + " cannot have " + count + " nodes.");
    }
    declared = count;
  }

  /** The keys of a list repeat from graph to graph, so only a single graph has them indexed. */
  NodeSet build(LongSupplier largestId, boolean indexKeys, Space space) {
    long count =
        declared >= 0
            ? declared
            : columns.values().stream()
                .mapToLong(Column::length)
                .findFirst()
                .orElseGet(() -> Math.min(largestId.getAsLong(), NodeSet.MOST_NODES) + 1);
    if (count > NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "Node type "
              + Messages.quote(type)
              + " would have more than "
              + Messages.count(NodeSet.MOST_NODES)
              + " nodes.");
    }
    Frame frame = Frame.of(count, columns);
    splits.forEach((name, ids) -> checkSplit(name, ids.rows(), count));
    return new NodeSet(frame, splits, splitEnds, indexKeys ? keyIndex(space) : null);
  }

  private @Nullable KeyIndex keyIndex(Space space) {
    Column keys = columns.get(Names.KEY);
    if (keys == null) {
      return null;
    }
    return base != null && keys.equals(base.columns().columns().get(Names.KEY))
        ? base.keys()
        : KeyIndex.build(keys, splits.get(Names.DELETED), space);
  }

  private void checkSplit(String name, Rows ids, long count) {
    for (long i = 0; i < ids.count(); i++) {
      if (ids.integer(i) < 0 || ids.integer(i) >= count) {
        throw new IllegalArgumentException(
            "Split "
                + Messages.quote(name)
                + " has "
                + NodeSet.outOfRange(ids.integer(i), type, count));
      }
    }
  }
}
