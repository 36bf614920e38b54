package io.graphflux.sample.internal.block;

import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import java.nio.IntBuffer;
import java.util.Arrays;

/**
 * Checks that a relation's edges are ordered by hop: those of a hop end at the nodes that it
 * expanded, and start at nodes that were reached by then.
 */
public final class HopOrder {
  private HopOrder() {}

  /**
   * For a sample whose counts add up and whose indices are in range. The caller pins its lifetime.
   *
   * @param grouped whether the destinations are known to ascend, which spares reading them all
   */
  public static boolean holds(SampleBlock sample, Relation relation, boolean grouped) {
    String owner = relation.toString();
    IntBuffer index = sample.column(Scope.RELATION, owner, Names.EDGE_INDEX).buffer().asIntBuffer();
    int count = index.capacity() / 2;
    int[] edges = starts(sample, Scope.RELATION, owner, Names.NUM_SAMPLED_EDGES);
    int[] sources = starts(sample, Scope.NODE_TYPE, relation.source(), Names.NUM_SAMPLED_NODES);
    int[] destinations =
        starts(sample, Scope.NODE_TYPE, relation.destination(), Names.NUM_SAMPLED_NODES);
    int hops = edges.length - 1;
    for (int hop = 0; hop < hops; hop++) {
      int first = edges[hop];
      int last = edges[hop + 1] - 1;
      int step = grouped ? Math.max(1, last - first) : 1;
      for (int edge = first; edge <= last; edge += step) {
        int destination = index.get(count + edge);
        if (destination < destinations[hop] || destination >= destinations[hop + 1]) {
          return false;
        }
      }
      // The last hop, which has most of the edges, may come from any node.
      if (hop < hops - 1 && !areBelow(index, first, last + 1, sources[hop + 2])) {
        return false;
      }
    }
    return true;
  }

  private static boolean areBelow(IntBuffer values, int from, int to, int bound) {
    int signs = 0;
    for (int i = from; i < to; i++) {
      signs |= bound - 1 - values.get(i);
    }
    return signs >= 0;
  }

  /** Where each hop's rows start, and then their count. */
  private static int[] starts(SampleBlock sample, Scope scope, String owner, String name) {
    int[] counts = sample.column(scope, owner, name).toIntArray();
    int[] starts = new int[counts.length + 1];
    Arrays.setAll(starts, hop -> hop == 0 ? 0 : starts[hop - 1] + counts[hop - 1]);
    return starts;
  }
}
