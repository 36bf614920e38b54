package io.graphflux.draw.internal;

import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;

/**
 * Drawn edges, grouped by frontier node. A snapshot appends to the lists.
 *
 * @param counts the number of edges of each frontier node
 * @param neighbors the node id at the far end of each edge
 * @param edgeIds the id of each edge, if the hop asked for them
 */
public record Draws(IntList counts, IntList neighbors, LongList edgeIds) {
  /** Both rows of an edge index of this length just fit a column's row, and then a sample. */
  private static final int MOST_EDGES = (1 << 28) - 1;

  public Draws() {
    this(new IntList(), new IntList(), new LongList());
  }

  /** Refuses a batch with too many edges of one relation. */
  public static void checkCount(long edges, Relation relation) {
    if (edges > MOST_EDGES) {
      throw new PlanLimitException(
          "A batch would have more than "
              + Messages.count(MOST_EDGES)
              + " edges of "
              + relation
              + ". Lower "
              + Setting.FANOUT
              + " or "
              + Setting.BATCH_SIZE
              + ".");
    }
  }
}
