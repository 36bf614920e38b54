package io.graphflux.sample.internal.samplers;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Relation;
import io.graphflux.sample.Sample;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Seeds;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.Topology;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * GraphSAINT's {@code node_norm} and {@code edge_norm}, from how many presampled batches had each
 * node and edge. The batch that is being weighted counts as one more, so that no count is 0 and no
 * weight has to be clipped.
 */
final class SaintNorms {
  /** What a count of two bytes holds. */
  static final int MOST_BATCHES = Character.MAX_VALUE;

  private static final String NODE_NORM = "node_norm";
  private static final String EDGE_NORM = "edge_norm";

  private final Map<String, char[]> nodeCounts = new HashMap<>();
  private final Map<Relation, char[]> edgeCounts = new HashMap<>();
  private final Map<String, BitSet> inSeedList = new HashMap<>();
  private final long seedCount;
  private int batches;

  SaintNorms(SamplerSetup setup) {
    setup.declareEdgeIds();
    setup.declareNodeField(NODE_NORM);
    setup.declareEdgeField(EDGE_NORM);
    Topology graph = setup.graph();
    Map<String, int[]> seeds = setup.seedNodes();
    for (String type : graph.nodeTypes()) {
      nodeCounts.put(type, new char[graph.nodeCount(type)]);
      BitSet listed = new BitSet();
      Arrays.stream(seeds.getOrDefault(type, new int[0])).forEach(listed::set);
      inSeedList.put(type, listed);
    }
    seedCount = inSeedList.values().stream().mapToLong(BitSet::cardinality).sum();
    for (Relation relation : graph.relations()) {
      if (graph.edgeCount(relation) > Integer.MAX_VALUE - Byte.SIZE) {
        throw new IllegalArgumentException(
            "The sampler saint counts fewer than 2^31 edges of a relation, and "
                + relation
                + " has more. Give it the option presamples=0.");
      }
      edgeCounts.put(relation, new char[(int) graph.edgeCount(relation)]);
    }
  }

  /** The local indices of seeds that repeat an earlier one, which must not count twice. */
  private static BitSet repeats(Seeds seeds, String type) {
    int[] nodes = seeds.nodes(type);
    Scores met = new Scores(nodes.length);
    BitSet repeats = new BitSet();
    for (int local = 0; local < nodes.length; local++) {
      repeats.set(local, met.get(met.add(nodes[local], 1)) > 1);
    }
    return repeats;
  }

  void count(SubgraphBuilder subgraph, Seeds seeds) {
    batches++;
    nodeCounts.forEach(
        (type, counts) -> {
          BitSet repeats = repeats(seeds, type);
          int[] nodes = subgraph.nodes(type);
          for (int local = repeats.nextClearBit(0);
              local < nodes.length;
              local = repeats.nextClearBit(local + 1)) {
            counts[nodes[local]]++;
          }
        });
    edgeCounts.forEach(
        (relation, counts) -> {
          BitSet repeats = repeats(seeds, relation.destination());
          int[] destinations = subgraph.destinations(relation);
          long[] ids = subgraph.edgeIds(relation);
          for (int edge = 0; edge < ids.length; edge++) {
            if (!repeats.get(destinations[edge])) {
              counts[(int) ids[edge]]++;
            }
          }
        });
  }

  Sample addTo(SubgraphBuilder subgraph, Seeds seeds) {
    Sample sample = subgraph.build();
    Map<String, float[]> counts = new HashMap<>();
    for (Map.Entry<String, char[]> type : nodeCounts.entrySet()) {
      int[] nodes = subgraph.nodes(type.getKey());
      BitSet listed = requireNonNull(inSeedList.get(type.getKey()));
      float[] own = new float[nodes.length];
      float[] norms = new float[nodes.length];
      for (int local = 0; local < nodes.length; local++) {
        own[local] = type.getValue()[nodes[local]] + 1f;
        norms[local] = listed.get(nodes[local]) ? (batches + 1f) / own[local] / seedCount : 0;
      }
      repeats(seeds, type.getKey()).stream().forEach(local -> norms[local] = 0);
      counts.put(type.getKey(), own);
      sample = sample.withNodeField(type.getKey(), NODE_NORM, norms);
    }
    for (Map.Entry<Relation, char[]> relation : edgeCounts.entrySet()) {
      float[] ofNodes = requireNonNull(counts.get(relation.getKey().destination()));
      int[] destinations = subgraph.destinations(relation.getKey());
      long[] ids = subgraph.edgeIds(relation.getKey());
      float[] norms = new float[ids.length];
      char[] ofEdges = relation.getValue();
      // A pass of its own, so that the cache misses of many edges overlap.
      for (int edge = 0; edge < ids.length; edge++) {
        norms[edge] = ofEdges[(int) ids[edge]];
      }
      for (int edge = 0; edge < ids.length; edge++) {
        norms[edge] = ofNodes[destinations[edge]] / (norms[edge] + 1);
      }
      sample = sample.withEdgeField(relation.getKey(), EDGE_NORM, norms);
    }
    return sample;
  }
}
