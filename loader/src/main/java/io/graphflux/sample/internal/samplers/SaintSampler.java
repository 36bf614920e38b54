package io.graphflux.sample.internal.samplers;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Relation;
import io.graphflux.sample.Draw;
import io.graphflux.sample.DrawKey;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Seeds;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.Topology;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The subgraph that a random walk from each seed induces, with the weights that make its loss and
 * its sums unbiased (GraphSAINT: Zeng, Zhou, Srivastava, Kannan and Prasanna, 2020).
 */
public final class SaintSampler implements Sampler {
  private static final int USUAL_EPOCHS = 50;
  private static final int FEWEST_PRESAMPLES = 16;

  /** By default so many nodes are presampled at most, so that a worker answers in seconds. */
  private static final int USUAL_NODES = 1 << 21;

  @Override
  public String name() {
    return "saint";
  }

  @Override
  public Set<Support> supports() {
    return Set.of(Support.WEIGHTS);
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    int length = setup.integer("walk_length", 2, 1, 64);
    long affordable =
        Math.max(FEWEST_PRESAMPLES, USUAL_NODES / Math.max(1, setup.batchSize() * (length + 1L)));
    int usual =
        (int)
            Math.min(
                Math.min(USUAL_EPOCHS * setup.batchCount(), affordable), SaintNorms.MOST_BATCHES);
    int presamples = setup.integer("presamples", usual, 0, SaintNorms.MOST_BATCHES);
    setup.declareEdges(Subgraph.INDUCED);
    if (presamples == 0) {
      return (graph, seeds, key) -> walk(graph, seeds, key, length).build();
    }
    SaintNorms norms = new SaintNorms(setup);
    for (int index = 0; setup.batchCount() > 0 && index < presamples; index++) {
      SamplerSetup.Trial trial = setup.trial(index);
      norms.count(walk(trial.graph(), trial.seeds(), trial.key(), length), trial.seeds());
    }
    return (graph, seeds, key) -> norms.addTo(walk(graph, seeds, key, length), seeds);
  }

  /** The walks that stand at nodes of one type. */
  private record Walkers(int[] nodes, int[] rows) {}

  private static SubgraphBuilder walk(Topology graph, Seeds seeds, long key, int length) {
    SubgraphBuilder subgraph = graph.startSubgraph();
    Map<String, Walkers> at = new LinkedHashMap<>();
    graph
        .nodeTypes()
        .forEach(type -> at.put(type, new Walkers(seeds.nodes(type), seeds.rows(type))));
    for (int step = 0; step < length; step++) {
      at.putAll(step(graph, at, DrawKey.child(key, step)));
      at.forEach((type, walkers) -> subgraph.add(type, walkers.nodes, null));
      subgraph.endHop();
    }
    subgraph.induce();
    return subgraph;
  }

  /**
   * Each walker picks one of the relations in which it has an edge, and there an edge. One with
   * none ends.
   */
  private static Map<String, Walkers> step(Topology graph, Map<String, Walkers> at, long key) {
    Map<String, Ints> nodes = new HashMap<>();
    Map<String, Ints> rows = new HashMap<>();
    at.keySet()
        .forEach(
            type -> {
              nodes.put(type, new Ints());
              rows.put(type, new Ints());
            });
    at.forEach(
        (type, walkers) -> {
          List<Relation> ways =
              graph.relations().stream()
                  .filter(relation -> relation.destination().equals(type))
                  .toList();
          int[] offers = new int[walkers.nodes.length];
          int[] chosenWay = new int[offers.length];
          int[] chosenNode = new int[offers.length];
          for (int way = 0; way < ways.size(); way++) {
            Topology.Neighbors drawn =
                graph.neighbors(
                    ways.get(way), walkers.nodes, walkers.rows, Draw.withReplacement(1), key);
            for (int i = 0, edge = 0; i < offers.length; edge += drawn.counts()[i++]) {
              // The n-th offer replaces the choice with the chance 1 / n, which leaves all equally
              // likely.
              if (drawn.counts()[i] > 0
                  && (++offers[i] == 1
                      || DrawKey.below(DrawKey.child(key, -1 - way), walkers.rows[i], offers[i])
                          == 0)) {
                chosenWay[i] = way;
                chosenNode[i] = drawn.nodes()[edge];
              }
            }
          }
          for (int way = 0; way < ways.size(); way++) {
            Ints nextNodes = requireNonNull(nodes.get(ways.get(way).source()));
            Ints nextRows = requireNonNull(rows.get(ways.get(way).source()));
            for (int i = 0; i < offers.length; i++) {
              if (offers[i] > 0 && chosenWay[i] == way) {
                nextNodes.add(chosenNode[i]);
                nextRows.add(walkers.rows[i]);
              }
            }
          }
        });
    Map<String, Walkers> next = new HashMap<>();
    nodes.forEach(
        (type, ids) ->
            next.put(type, new Walkers(ids.toArray(), requireNonNull(rows.get(type)).toArray())));
    return next;
  }
}
