package io.graphflux.sample.internal.samplers;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Relation;
import io.graphflux.sample.Draw;
import io.graphflux.sample.DrawKey;
import io.graphflux.sample.Sample;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Seeds;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.Topology;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A budget of nodes for each type and hop (HGSampling: Hu, Dong, Wang and Sun, 2020). Each node
 * that is taken shares a score of 1 among its neighbours in each relation, and the next hop draws
 * nodes in proportion to the square of their score.
 */
public final class HgtSampler implements Sampler {
  private static final int LARGEST_BUDGET = 1 << 24;
  private static final int MOST_HOPS = 64;

  /** The score of a node that is in the subgraph, which nothing that is added changes. */
  private static final double TAKEN = Double.NEGATIVE_INFINITY;

  @Override
  public String name() {
    return "hgt";
  }

  @Override
  public Set<Support> supports() {
    return Set.of(Support.LINKS, Support.QUERIES);
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    List<Integer> forAll = setup.integers("budget", List.of(1024, 1024), 0, LARGEST_BUDGET);
    Map<String, List<Integer>> budgets = new LinkedHashMap<>();
    setup
        .graph()
        .nodeTypes()
        .forEach(
            type -> budgets.put(type, setup.integers("budget." + type, forAll, 0, LARGEST_BUDGET)));
    int hops = budgets.values().iterator().next().size();
    if (hops > MOST_HOPS || budgets.values().stream().anyMatch(budget -> budget.size() != hops)) {
      throw new IllegalArgumentException(
          "The budgets of the sampler hgt must have one length, of at most "
              + MOST_HOPS
              + " hops, unlike "
              + budgets
              + ". A type that is not named takes the option budget.");
    }
    Draw draw = Draw.upTo(setup.integer("neighbors", 50, -1, Integer.MAX_VALUE));
    setup.declareEdges(Subgraph.INDUCED);
    return (graph, seeds, key) -> sample(graph, seeds, key, budgets, hops, draw);
  }

  private static Sample sample(
      Topology graph,
      Seeds seeds,
      long key,
      Map<String, List<Integer>> budgets,
      int hops,
      Draw draw) {
    SubgraphBuilder subgraph = graph.startSubgraph();
    Map<String, Scores> scores = new HashMap<>();
    Map<String, int[]> newest = new HashMap<>();
    for (String type : graph.nodeTypes()) {
      Scores own = new Scores(1 << 12);
      Arrays.stream(seeds.nodes(type)).forEach(node -> own.add(node, TAKEN));
      scores.put(type, own);
      newest.put(type, IntStream.range(0, own.size()).map(own::node).toArray());
    }
    // A node draws the same edges for its scores and for the subgraph, so what it pointed to stays
    // linked.
    long edgeKey = DrawKey.child(key, -1);
    for (int hop = 0; hop < hops; hop++) {
      for (Relation relation : graph.relations()) {
        share(
            graph.neighbors(
                relation, requireNonNull(newest.get(relation.destination())), null, draw, edgeKey),
            requireNonNull(scores.get(relation.source())));
      }
      int nth = 0;
      for (Map.Entry<String, List<Integer>> type : budgets.entrySet()) {
        int[] taken =
            take(
                requireNonNull(scores.get(type.getKey())),
                type.getValue().get(hop),
                DrawKey.child(DrawKey.child(key, hop), nth++));
        newest.put(type.getKey(), taken);
        subgraph.add(type.getKey(), taken, null);
      }
      subgraph.endHop();
    }
    subgraph.induce(draw, edgeKey);
    return subgraph.build();
  }

  private static void share(Topology.Neighbors drawn, Scores scores) {
    for (int i = 0, edge = 0; i < drawn.counts().length; i++) {
      double share = 1.0 / drawn.counts()[i];
      for (int end = edge + drawn.counts()[i]; edge < end; edge++) {
        scores.add(drawn.nodes()[edge], share);
      }
    }
  }

  /**
   * Draws without replacement, from a binary tree of the squares' sums: the root is at 1, the
   * children of n at 2n and 2n + 1, and slot s at {@code leaves + s}.
   */
  private static int[] take(Scores scores, int budget, long key) {
    int leaves = Math.max(1, scores.size());
    double[] tree = new double[2 * leaves];
    for (int slot = 0; slot < scores.size(); slot++) {
      double score = Math.max(0, scores.get(slot));
      tree[leaves + slot] = score * score;
    }
    for (int at = leaves - 1; at > 0; at--) {
      tree[at] = tree[2 * at] + tree[2 * at + 1];
    }
    Ints taken = new Ints();
    while (taken.size() < budget && tree[1] > 0) {
      double rest = DrawKey.uniform(key, taken.size()) * tree[1];
      int at = 1;
      while (at < leaves) {
        at *= 2;
        if (rest >= tree[at] && tree[at + 1] > 0) {
          rest -= tree[at++];
        }
      }
      taken.add(scores.node(at - leaves));
      scores.set(at - leaves, TAKEN);
      for (tree[at] = 0; at > 1; at /= 2) {
        tree[at / 2] = tree[at] + tree[at ^ 1];
      }
    }
    return taken.toArray();
  }
}
