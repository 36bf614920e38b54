package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.LongList;

/**
 * Picks ranks in proportion to weights, from a binary tree of their sums: a draw walks down from
 * the root. It uses only arithmetic that is the same on every JVM.
 */
final class WeightedRanks {

  private final LongList ids = new LongList();

  /** The root is at 1, the children of n at 2n and 2n + 1, and rank r at {@code leaves + r}. */
  private double[] tree = new double[0];

  private int leaves;

  /** Reads the weights of some entries, those at the holes as 0, and gives how many are above 0. */
  int load(Entries edges, EdgeWeights weights, int seedRow, long start, long end, LongList holes) {
    leaves = edges.degreeToScan(start, end);
    if (tree.length < 2 * leaves) {
      tree = new double[Math.max(2 * leaves, 2 * tree.length)];
    }
    long[] edgeIds = ids.reserve(leaves);
    for (int rank = 0; rank < leaves; rank++) {
      edgeIds[rank] = start + rank;
    }
    edges.readEdgeIds(edgeIds, leaves, edgeIds, 0);
    for (int rank = 0; rank < leaves; rank++) {
      tree[leaves + rank] = weights.of(edgeIds[rank], seedRow);
    }
    for (int hole = 0; hole < holes.size(); hole++) {
      tree[leaves + (int) holes.get(hole)] = 0;
    }
    int positive = 0;
    for (int rank = 0; rank < leaves; rank++) {
      positive += tree[leaves + rank] > 0 ? 1 : 0;
    }
    return positive;
  }

  /** Writes {@code count} ranks: by draws, or else the first that have any weight. */
  void draw(Hop hop, long key, boolean draws, int count, long[] ranks, int at) {
    if (!draws) {
      for (int rank = 0, taken = 0; taken < count; rank++) {
        ranks[at + taken] = rank;
        taken += tree[leaves + rank] > 0 ? 1 : 0;
      }
      return;
    }
    sumAll();
    for (int step = 0; step < count; step++) {
      int leaf = descend(Mix.uniform(key, step) * tree[1]);
      ranks[at + step] = (long) leaf - leaves;
      if (!hop.replace()) {
        tree[leaf] = 0;
        for (int node = leaf / 2; node > 0; node /= 2) {
          sum(node);
        }
      }
    }
  }

  /** From left to right, the leaves are the ranks from this one on, and then those before it. */
  static int leftmostRank(int leaves) {
    return Integer.highestOneBit(2 * leaves - 1) - leaves;
  }

  /** Weights whose sum overflows are scaled down, though none to 0. */
  private void sumAll() {
    for (int node = leaves - 1; node > 0; node--) {
      sum(node);
    }
    if (tree[1] == Double.POSITIVE_INFINITY) {
      for (int leaf = leaves; leaf < 2 * leaves; leaf++) {
        tree[leaf] = tree[leaf] > 0 ? Math.max(tree[leaf] * 0x1p-32, Double.MIN_VALUE) : 0;
      }
      sumAll();
    }
  }

  private void sum(int node) {
    tree[node] = tree[2 * node] + tree[2 * node + 1];
  }

  /** Never enters a side with no weight, however the sums were rounded. */
  private int descend(double point) {
    double rest = point;
    int node = 1;
    while (node < leaves) {
      node *= 2;
      if (rest >= tree[node] && tree[node + 1] > 0) {
        rest -= tree[node++];
      }
    }
    return node;
  }
}
