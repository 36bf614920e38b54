package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.RunningSums;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The nodes of other candidates, each drawn in proportion to its weight. */
final class WeightedCandidates implements Candidates {
  private final Candidates nodes;
  private final double[] weights;
  private final RunningSums byRank;

  /** The weights are by node id. */
  WeightedCandidates(Candidates nodes, double[] weights) {
    this.nodes = nodes;
    this.weights = weights;
    byRank =
        new RunningSums(
            LongStream.range(0, nodes.countUpTo(Long.MAX_VALUE))
                .mapToDouble(rank -> weights[nodes.nodeAt(rank)])
                .toArray());
  }

  @Override
  public long countUpTo(long latest) {
    long count = nodes.countUpTo(latest);
    return byRank.hasWeight((int) count) ? count : 0;
  }

  @Override
  public int nodeAt(long rank) {
    int node = nodes.nodeAt(rank);
    return weights[node] > 0 ? node : EMPTY;
  }

  @Override
  public long drawRank(long key, int attempt, long count) {
    return byRank.draw(key, attempt, (int) count);
  }

  @Override
  public int drawAmong(int[] some, long key, int attempt) {
    return some[
        new RunningSums(Arrays.stream(some).mapToDouble(node -> weights[node]).toArray())
            .draw(key, attempt, some.length)];
  }
}
