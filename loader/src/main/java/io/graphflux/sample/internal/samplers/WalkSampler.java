package io.graphflux.sample.internal.samplers;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Direction;
import io.graphflux.sample.DrawKey;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Random walks from each seed along out-edges, and as many again of random nodes: node2vec (Grover
 * and Leskovec, 2016), and metapath2vec (Dong, Chawla and Swami, 2017). A walk is a row of node
 * ids, which is -1 after a node with no edge to take.
 */
public final class WalkSampler implements Sampler {
  private static final String POSITIVE = "pos_rw";
  private static final String NEGATIVE = "neg_rw";
  private static final int MOST_IDS = 1 << 28;

  @Override
  public String name() {
    return "walk";
  }

  @Override
  public Set<Support> supports() {
    return Set.of(Support.DISJOINT, Support.WEIGHTS, Support.QUERIES);
  }

  @Override
  public Plan amend(Plan plan) {
    return plan.direction(Direction.OUT);
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    List<Relation> metapath = metapath(setup);
    boolean isCycle =
        metapath.get(metapath.size() - 1).source().equals(metapath.get(0).destination());
    int length =
        setup.integer(
            "walk_length", isCycle ? 20 : metapath.size(), 1, isCycle ? 1 << 16 : metapath.size());
    int copies = setup.integer("walks_per_node", 1, 1, 1 << 16);
    int negatives = setup.integer("negatives", 1, 0, 1 << 16);
    boolean takesBias = isCycle && metapath.size() == 1;
    Walks walks =
        new Walks(
            IntStream.range(0, length)
                .mapToObj(step -> metapath.get(step % metapath.size()))
                .toList(),
            takesBias ? setup.number("p", 1, 0.01, 100) : 1,
            takesBias ? setup.number("q", 1, 0.01, 100) : 1);
    int width = length + 1;
    if ((double) setup.batchSize() * copies * width * (1 + negatives) > MOST_IDS) {
      throw new IllegalArgumentException(
          "A batch of the sampler walk has at most 2^28 ids. Lower the batch size, walk_length,"
              + " walks_per_node or negatives.");
    }
    setup.declareEdges(Subgraph.DIRECTIONAL);
    setup.declareExtra(POSITIVE, ColumnType.of(ElementType.INT32, width));
    setup.declareExtra(NEGATIVE, ColumnType.of(ElementType.INT32, width));
    String type = metapath.get(0).destination();
    return (graph, seeds, key) -> {
      int[] starts = seeds.nodes(type);
      int[] rows = seeds.rows(type);
      int size = starts.length * width;
      int[] positive = new int[copies * size];
      int[] negative = new int[copies * negatives * size];
      for (int copy = 0; copy < copies; copy++) {
        walks.walk(graph, starts, rows, DrawKey.child(key, copy), positive, copy * size);
      }
      for (int copy = 0; copy < copies * negatives; copy++) {
        walks.jump(graph, starts, rows, DrawKey.child(key, -1 - copy), negative, copy * size);
      }
      return graph
          .startSubgraph()
          .build()
          .withExtra(POSITIVE, positive, width)
          .withExtra(NEGATIVE, negative, width);
    };
  }

  /** As the topology has them, where a step goes from a relation's destination to its source. */
  private static List<Relation> metapath(SamplerSetup setup) {
    List<Relation> all = setup.graph().relations();
    Optional<String> names = setup.text("metapath");
    if (names.isEmpty() && all.size() != 1) {
      throw new IllegalArgumentException(
          "The graph has "
              + all.size()
              + " relations, so the sampler walk needs the option metapath, as in"
              + " metapath=writes,rev_writes.");
    }
    List<Relation> path =
        names
            .map(
                text ->
                    Arrays.stream(text.split(",", -1))
                        .map(String::strip)
                        .map(setup::relation)
                        .toList())
            .orElse(all);
    List<String> at = setup.seedTypes();
    for (int step = 0; step < path.size(); step++) {
      if (!at.equals(List.of(path.get(step).destination()))) {
        throw new IllegalArgumentException(
            "Step "
                + (step + 1)
                + " of the walk leaves nodes of type "
                + path.get(step).destination()
                + ", but the walk is then at "
                + String.join(" or ", at)
                + ". Change the option metapath, or the seeds' type.");
      }
      at = List.of(path.get(step).source());
    }
    return path;
  }
}
