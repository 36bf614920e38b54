package io.graphflux.split;

import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.GroupOffsets;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the pairs of nodes that a relation and its reverse join. Within one node type, a pair has
 * no order. Edges are counted through the relation and then through its reverse, if that is
 * another.
 */
final class Pairs {
  private final int[] pairOf;
  private final BitSet turned = new BitSet();
  private int count;

  /** The caller pins the graph's lifetime. */
  Pairs(Graph graph, Relation relation, @Nullable Relation reverse) {
    long forwardCount = graph.edges(relation).length();
    long edges = forwardCount + (reverse == null ? 0 : graph.edges(reverse).length());
    Items.checkCount(edges, Items.Kind.EDGE, relation + " with its reverse");
    pairOf = new int[(int) edges];
    EdgeList ends =
        new EdgeList(
            Rows.allocate(Space.COLLECTED, edges, Integer.BYTES),
            Rows.allocate(Space.COLLECTED, edges, Integer.BYTES));
    boolean unordered = relation.source().equals(relation.destination());
    copy(graph.edgeSet(relation).adjacency().checkedCoo(), unordered, ends, 0);
    if (reverse != null) {
      EdgeList back = graph.edgeSet(reverse).adjacency().checkedCoo();
      copy(
          new EdgeList(/* sources= */ back.destinations(), /* destinations= */ back.sources()),
          unordered,
          ends,
          (int) forwardCount);
    }
    int neighborCount =
        narrowIds(ends.destinations(), graph.nodeSet(relation.destination()).count());
    number(
        Compressed.of(
            ends.sources(),
            ends.destinations(),
            graph.nodeSet(relation.source()).count(),
            Space.COLLECTED),
        neighborCount);
  }

  /**
   * Replaces few ids among many nodes by small ones, and gives the bound of those that it leaves.
   */
  private static int narrowIds(Rows ids, int nodeCount) {
    if (!GroupOffsets.areSparse(ids.count(), nodeCount)) {
      return nodeCount;
    }
    long[] sorted = LongStream.range(0, ids.count()).map(ids::integer).sorted().toArray();
    for (int edge = 0; edge < sorted.length; edge++) {
      ids.putInteger(edge, Arrays.binarySearch(sorted, ids.integer(edge)));
    }
    return sorted.length;
  }

  int count() {
    return count;
  }

  int of(int edge) {
    return pairOf[edge];
  }

  /**
   * 0 or 1: which way the edge runs along its pair, once an edge of the reverse is turned round.
   */
  int way(int edge) {
    return turned.get(edge) ? 1 : 0;
  }

  private void copy(EdgeList edges, boolean unordered, EdgeList target, int first) {
    for (int edge = 0; edge < edges.count(); edge++) {
      long source = edges.sources().integer(edge);
      long destination = edges.destinations().integer(edge);
      boolean turn = unordered && source > destination;
      if (turn) {
        turned.set(first + edge);
      }
      target.sources().putInteger((long) first + edge, turn ? destination : source);
      target.destinations().putInteger((long) first + edge, turn ? source : destination);
    }
  }

  /** A neighbour's last pair is with this node if it was numbered since the node's edges began. */
  private void number(Compressed grouped, int neighborCount) {
    int[] lastPair = new int[neighborCount];
    Arrays.fill(lastPair, -1);
    grouped
        .offsets()
        .forEachGroup(
            (node, start, end) -> {
              int first = count;
              for (long entry = start; entry < end; entry++) {
                int neighbor = (int) grouped.neighbors().integer(entry);
                if (lastPair[neighbor] < first) {
                  lastPair[neighbor] = count++;
                }
                pairOf[(int) grouped.edgeId(entry)] = lastPair[neighbor];
              }
            });
  }
}
