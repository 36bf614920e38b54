package io.graphflux.draw.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.LongList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Weighted sampling at a high-degree node. It picks the ranks that {@link WeightedRanks} would, but
 * reads only the weights near them: its tree starts as the node's shared {@link WeightSums}, and is
 * expanded along the paths that draws take.
 *
 * <p>The two trees have their leaves in one order but add them up differently, so their sums differ
 * by rounding. A point that falls well inside a leaf here falls inside the same leaf there. At one
 * that does not, this gives up: about once in two million draws among five million edges.
 */
final class HubRanks {
  private static final int BLOCK = WeightSums.BLOCK;

  /**
   * As a share of the total, 512 roundings. No weight passes through more than 29 additions there
   * and 56 here, and a tree errs by at most four times its number: in the total, in the sums that
   * are subtracted, in subtracting them, and in the sum that is compared.
   */
  private static final double MARGIN = 0x1p-44;

  private static final int UNSURE = -1;

  private final Entries edges;
  private final EdgeWeights weights;
  private final int seedRow;
  private final WeightSums sums;

  /** The entry that has rank 0 in the stored group. All ranks below count from it. */
  private final long first;

  private final int low;
  private final int high;

  /** The shared sums hold for the ranks below this. */
  private final int summed;

  private final Branch root;
  private final long[] ids = new long[BLOCK];
  private final double[] block = new double[BLOCK];
  private int blockStart = -1;

  /** The ranks from {@code from} up to {@code to}. It has no children until it is unfolded. */
  private static final class Branch {
    final int from;
    final int to;
    double sum;
    int positives;
    @Nullable Branch left;
    @Nullable Branch right;

    Branch(int from, int to) {
      this.from = from;
      this.to = to;
    }

    void join(Branch before, Branch after) {
      left = before;
      right = after;
      sum = before.sum + after.sum;
      positives = before.positives + after.positives;
    }
  }

  private HubRanks(
      Entries edges,
      EdgeWeights weights,
      int seedRow,
      long start,
      long end,
      StoredGroup group,
      WeightSums sums) {
    this.edges = edges;
    this.weights = weights;
    this.seedRow = seedRow;
    this.sums = sums;
    first = group.first();
    low = (int) (start - first);
    high = low + edges.degreeToScan(start, end);
    // The last weight is always read, so that a seed which may read none is refused as in a scan.
    summed = (int) Math.min(high - 1, group.last() - first);
    int turn = low + WeightedRanks.leftmostRank(high - low);
    root = new Branch(low, high);
    root.join(branch(turn, high), branch(low, turn));
  }

  /** For some entries less the holes, or null where they are to be scanned. */
  static @Nullable HubRanks of(
      Entries edges,
      EdgeWeights weights,
      Hop hop,
      int seedRow,
      long start,
      long end,
      LongList holes) {
    long paths = holes.size() + (hop.onlyCounts() ? 0 : hop.edgesFor(end - start));
    EdgeWeights.OfColumn stored = weights.stored();
    StoredGroup group =
        stored != null && paths * BLOCK < end - start
            ? StoredGroup.behind(edges, start, end)
            : null;
    if (stored == null || group == null) {
      return null;
    }
    WeightSums sums = group.edges().hubs().weights(group, end - start, stored);
    if (sums == null) {
      return null;
    }
    HubRanks tree = new HubRanks(edges, weights, seedRow, start, end, group, sums);
    // A scan scales sums that overflow, and names the edge whose weight made one NaN.
    if (!(tree.root.sum < Double.MAX_VALUE / 2)) {
      return null;
    }
    for (int i = 0; i < holes.size(); i++) {
      tree.remove(tree.root, tree.low + (int) holes.get(i));
    }
    return tree;
  }

  int eligible() {
    return root.positives;
  }

  /** As {@link WeightedRanks#draw}. It gives false if it gave up. */
  boolean draw(Hop hop, long key, boolean draws, int count, long[] ranks, int at) {
    for (int step = 0; step < count; step++) {
      int rank =
          draws
              ? descend(Mix.uniform(key, step) * root.sum, root.sum * MARGIN + Double.MIN_NORMAL)
              : descend(0, 0);
      if (rank == UNSURE) {
        return false;
      }
      ranks[at + step] = (long) rank - low;
      if (!draws || !hop.replace()) {
        remove(root, rank);
      }
    }
    if (!draws) {
      Arrays.sort(ranks, at, at + count);
    }
    return true;
  }

  private int descend(double point, double margin) {
    double rest = point;
    Branch branch = root;
    while (branch.to - branch.from > 1) {
      unfold(branch);
      Branch left = requireNonNull(branch.left);
      Branch right = requireNonNull(branch.right);
      boolean isRight = rest >= left.sum && right.sum > 0;
      rest -= isRight ? left.sum : 0;
      branch = isRight ? right : left;
    }
    return rest >= margin && branch.sum - rest >= margin ? branch.from : UNSURE;
  }

  private void remove(Branch branch, int rank) {
    if (branch.to - branch.from == 1) {
      branch.sum = 0;
      branch.positives = 0;
      return;
    }
    unfold(branch);
    Branch left = requireNonNull(branch.left);
    Branch right = requireNonNull(branch.right);
    remove(rank >= left.from && rank < left.to ? left : right, rank);
    branch.join(left, right);
  }

  /** Cuts at the roundest rank, so that all but the branches at the two ends are spans. */
  private void unfold(Branch branch) {
    if (branch.left == null) {
      int last = branch.to - 1;
      int cut = last & -Integer.highestOneBit(branch.from ^ last);
      branch.join(branch(branch.from, cut), branch(cut, branch.to));
    }
  }

  private Branch branch(int from, int to) {
    Branch branch = new Branch(from, to);
    if (to <= summed && WeightSums.isSpan(from, to)) {
      branch.sum = sums.sum(from, to);
      branch.positives = sums.positives(from, to);
    } else if (from / BLOCK < (to - 1) / BLOCK) {
      unfold(branch);
    } else {
      for (int rank = from; rank < to; rank++) {
        double weight = weightAt(rank);
        branch.sum += weight;
        branch.positives += weight > 0 ? 1 : 0;
      }
    }
    return branch;
  }

  private double weightAt(int rank) {
    if (blockStart != (rank & -BLOCK)) {
      blockStart = rank & -BLOCK;
      int from = Math.max(low, blockStart);
      int count = Math.min(high, blockStart + BLOCK) - from;
      for (int i = 0; i < count; i++) {
        ids[i] = first + from + i;
      }
      edges.readEdgeIds(ids, count, ids, 0);
      for (int i = 0; i < count; i++) {
        block[from - blockStart + i] = weights.of(ids[i], seedRow);
      }
    }
    return block[rank - blockStart];
  }
}
