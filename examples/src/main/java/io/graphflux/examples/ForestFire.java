package io.graphflux.examples;

import io.graphflux.graph.Relation;
import io.graphflux.sample.Draw;
import io.graphflux.sample.DrawKey;
import io.graphflux.sample.Sample;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.Topology;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * A sampler of one's own: forest fire sampling (Leskovec and Faloutsos, 2006). A fire starts at the
 * seeds and spreads to a random number of each burning node's neighbours. The batch has all edges
 * between the nodes that burnt. {@code examples/sampler.sh} packs it as a jar.
 */
public final class ForestFire implements Sampler {
  private static final int MOST_SPARKS = 20;

  @Override
  public String name() {
    return "fire";
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    int hops = setup.integer("hops", 2, 1, 8);
    double spread = setup.number("spread", 0.7, 0, 1);
    setup.declareEdges(Subgraph.INDUCED);
    return (graph, seeds, key) -> burn(graph, key, hops, spread);
  }

  private static Sample burn(Topology graph, long key, int hops, double spread) {
    SubgraphBuilder subgraph = graph.startSubgraph();
    Map<String, Integer> burntOut = new HashMap<>();
    for (int hop = 0; hop < hops; hop++) {
      Map<String, int[]> burning = new HashMap<>();
      for (String type : graph.nodeTypes()) {
        int[] all = subgraph.nodes(type);
        burning.put(type, Arrays.copyOfRange(all, burntOut.getOrDefault(type, 0), all.length));
        burntOut.put(type, all.length);
      }
      long hopKey = DrawKey.child(key, hop);
      for (Relation relation : graph.relations()) {
        int[] nodes = burning.getOrDefault(relation.destination(), new int[0]);
        subgraph.add(relation.source(), ignite(graph, relation, nodes, hopKey, spread), null);
      }
      subgraph.endHop();
    }
    subgraph.induce();
    return subgraph.build();
  }

  /** A node's number of sparks is geometric. All nodes with one number draw in one call. */
  private static int[] ignite(
      Topology graph, Relation relation, int[] nodes, long key, double spread) {
    IntStream.Builder lit = IntStream.builder();
    int[] left = nodes;
    for (int sparks = 0; sparks <= MOST_SPARKS && left.length > 0; sparks++) {
      long sparkKey = DrawKey.child(key, sparks);
      double goOn = sparks < MOST_SPARKS ? spread : 0;
      IntPredicate hasMore = node -> DrawKey.uniform(sparkKey, node) < goOn;
      int[] done = Arrays.stream(left).filter(hasMore.negate()).toArray();
      Arrays.stream(graph.neighbors(relation, done, null, Draw.upTo(sparks), key).nodes())
          .forEach(lit);
      left = Arrays.stream(left).filter(hasMore).toArray();
    }
    return lit.build().toArray();
  }
}
