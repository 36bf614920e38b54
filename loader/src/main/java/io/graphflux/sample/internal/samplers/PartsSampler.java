package io.graphflux.sample.internal.samplers;

import static java.util.Objects.requireNonNull;

import io.graphflux.sample.DrawKey;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.Topology;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * The subgraph that some parts of the nodes induce (Cluster-GCN: Chiang and others, 2019). The
 * parts are the values of a node column, or else random and new in each epoch. The loader shuffles
 * and batches the parts, and those of their nodes that are in the plan's seed list are the batch's
 * seeds.
 */
public final class PartsSampler implements Sampler {
  private static final int USUAL_NODES_IN_A_PART = 1 << 14;
  private static final int NO_SEED = -1;

  /**
   * The nodes of one type in some parts. They ascend in each part, as their edges lie in memory.
   */
  private interface Members {
    int[] of(long[] parts, long epochKey);
  }

  @Override
  public String name() {
    return "parts";
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    Topology whole = setup.graph();
    Map<String, int[]> visible = new LinkedHashMap<>();
    whole.nodeTypes().forEach(type -> visible.put(type, whole.visibleNodes(type)));
    Map<String, Members> members =
        setup
            .text("column")
            .map(column -> byColumn(setup, visible, column))
            .orElseGet(() -> atRandom(setup, visible));
    Map<String, int[]> positions = seedPositions(setup);
    setup.declareEdges(Subgraph.INDUCED);
    return (graph, seeds, key) -> {
      Map<String, int[]> all = new HashMap<>();
      members.forEach((type, own) -> all.put(type, own.of(seeds.positions(), seeds.epochKey())));
      SubgraphBuilder subgraph = startWithSeeds(graph, all, positions);
      all.forEach((type, nodes) -> subgraph.add(type, nodes, null));
      subgraph.induce();
      return subgraph.build();
    };
  }

  /** For each type that has seeds, by node id, the node's first position in the seed list. */
  private static Map<String, int[]> seedPositions(SamplerSetup setup) {
    Map<String, int[]> positions = new LinkedHashMap<>();
    int first = 0;
    for (Map.Entry<String, int[]> list : setup.seedNodes().entrySet()) {
      int[] byNode = new int[setup.graph().nodeCount(list.getKey())];
      Arrays.fill(byNode, NO_SEED);
      for (int i = list.getValue().length - 1; i >= 0; i--) {
        byNode[list.getValue()[i]] = first + i;
      }
      positions.put(list.getKey(), byNode);
      first += list.getValue().length;
    }
    return positions;
  }

  private static SubgraphBuilder startWithSeeds(
      Topology graph, Map<String, int[]> nodes, Map<String, int[]> positions) {
    Map<String, int[]> seeds = new HashMap<>();
    long[] inputIds = new long[nodes.values().stream().mapToInt(own -> own.length).sum()];
    int count = 0;
    for (Map.Entry<String, int[]> type : positions.entrySet()) {
      int[] own = requireNonNull(nodes.get(type.getKey())).clone();
      int[] byNode = type.getValue();
      int first = count;
      for (int node : own) {
        own[count - first] = node;
        inputIds[count] = byNode[node];
        count += byNode[node] == NO_SEED ? 0 : 1;
      }
      seeds.put(type.getKey(), Arrays.copyOf(own, count - first));
    }
    return graph.startSubgraph(seeds, Arrays.copyOf(inputIds, count));
  }

  /** A part is a value of 0 or more that the column has in any type. */
  private static Map<String, Members> byColumn(
      SamplerSetup setup, Map<String, int[]> visible, String column) {
    Map<String, Map<Long, Ints>> byValue = new HashMap<>();
    visible.forEach(
        (type, nodes) -> {
          long[] values = setup.nodeColumn(type, column);
          Map<Long, Ints> own = new HashMap<>();
          Arrays.stream(nodes)
              .filter(node -> values[node] >= 0)
              .forEach(node -> own.computeIfAbsent(values[node], absent -> new Ints()).add(node));
          byValue.put(type, own);
        });
    long[] values =
        byValue.values().stream()
            .flatMap(own -> own.keySet().stream())
            .mapToLong(Long::longValue)
            .distinct()
            .sorted()
            .toArray();
    setup.batchOwnItems(values.length, 1);
    Map<String, Members> members = new HashMap<>();
    byValue.forEach(
        (type, own) -> {
          int[][] byPart =
              Arrays.stream(values)
                  .mapToObj(value -> own.getOrDefault(value, new Ints()).toArray())
                  .toArray(int[][]::new);
          members.put(type, (parts, epochKey) -> joined(parts, part -> byPart[(int) part]));
        });
    return members;
  }

  private static int[] joined(long[] parts, LongFunction<int[]> nodesOf) {
    List<int[]> each = Arrays.stream(parts).mapToObj(nodesOf).toList();
    IntBuffer all = IntBuffer.allocate(each.stream().mapToInt(nodes -> nodes.length).sum());
    each.forEach(all::put);
    return all.array();
  }

  /** Each type's nodes are shuffled, and cut into runs whose lengths differ by at most one. */
  private static Map<String, Members> atRandom(SamplerSetup setup, Map<String, int[]> visible) {
    long all = visible.values().stream().mapToLong(nodes -> nodes.length).sum();
    int count =
        setup.integer(
            "parts",
            (int) Math.max(1, Math.ceil((double) all / USUAL_NODES_IN_A_PART)),
            1,
            (int) Math.max(1, Math.min(all, Integer.MAX_VALUE)));
    setup.batchOwnItems(count, 1);
    Map<String, Members> members = new HashMap<>();
    visible.forEach(
        (type, nodes) -> {
          int nth = members.size();
          members.put(
              type,
              (parts, epochKey) ->
                  joined(
                      parts,
                      part -> {
                        int[] places =
                            DrawKey.shuffled(
                                DrawKey.child(epochKey, nth),
                                nodes.length,
                                (int) (part * nodes.length / count),
                                (int) ((part + 1) * nodes.length / count));
                        return Arrays.stream(places).sorted().map(place -> nodes[place]).toArray();
                      }));
        });
    return members;
  }
}
