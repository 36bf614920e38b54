package io.graphflux.sample;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.sample.PlainGraph.Edge;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A slow and obvious sampler over plain edge lists, which the tuned one must equal. */
final class OracleSampler {
  /** One node type's part of a batch. */
  record Nodes(List<Integer> ids, List<Integer> perHop, Map<Integer, Integer> localIndex) {
    int add(int id) {
      ids.add(id);
      localIndex.putIfAbsent(id, ids.size() - 1);
      return ids.size() - 1;
    }

    int indexOf(int id) {
      return localIndex.containsKey(id) ? localIndex.get(id) : add(id);
    }

    int counted() {
      return perHop.stream().mapToInt(Integer::intValue).sum();
    }
  }

  /** One relation's part of a batch. The ends of its edges are local indices. */
  record Edges(List<Edge> drawn, List<Integer> perHop) {}

  record Result(List<Long> inputIds, Map<String, Nodes> nodes, Map<Relation, Edges> edges) {}

  private final GraphInfo info;
  private final Map<Relation, Map<Integer, List<Edge>>> inEdges = new HashMap<>();

  OracleSampler(Graph graph) {
    info = graph.info();
    PlainGraph plain = new PlainGraph(graph);
    for (Relation relation : plain.relations()) {
      inEdges.put(
          relation,
          plain.edges(relation).stream().collect(Collectors.groupingBy(Edge::destination)));
    }
  }

  List<Result> epoch(PlanSpec plan, String seedType, List<Integer> seeds, long epoch) {
    SeedOrder order = new SeedOrder(seeds.size(), plan.get(PlanKey.SEED), epoch);
    List<Long> positions =
        LongStream.range(0, seeds.size())
            .mapToObj(place -> plan.get(PlanKey.SHUFFLE) ? order.seedPosition(place) : place)
            .toList();
    List<Result> results = new ArrayList<>();
    for (int first = 0; first < seeds.size(); first += plan.batchSize()) {
      List<Long> inputIds =
          positions.subList(first, Math.min(seeds.size(), first + plan.batchSize()));
      if (inputIds.size() == plan.batchSize() || !plan.get(PlanKey.DROP_LAST)) {
        Result result = empty(inputIds);
        inputIds.forEach(
            position -> result.nodes().get(seedType).add(seeds.get(position.intValue())));
        expand(result, plan, DrawKeys.ofBatch(plan.get(PlanKey.SEED), epoch, results.size()));
        results.add(result);
      }
    }
    return results;
  }

  private Result empty(List<Long> inputIds) {
    Result result = new Result(inputIds, new LinkedHashMap<>(), new LinkedHashMap<>());
    for (String type : info.nodeTypes().keySet()) {
      result.nodes().put(type, new Nodes(new ArrayList<>(), new ArrayList<>(), new HashMap<>()));
    }
    for (Relation relation : info.relations().keySet()) {
      result.edges().put(relation, new Edges(new ArrayList<>(), new ArrayList<>()));
    }
    return result;
  }

  private void expand(Result result, PlanSpec plan, long batchKey) {
    endHop(result);
    for (int hop = 0; hop < plan.get(PlanKey.FANOUT).size(); hop++) {
      for (Relation relation : info.relations().keySet()) {
        Nodes sources = result.nodes().get(relation.source());
        Nodes destinations = result.nodes().get(relation.destination());
        Edges edges = result.edges().get(relation);
        int before = edges.drawn().size();
        int end = destinations.counted();
        for (int local = end - destinations.perHop().get(hop); local < end; local++) {
          int node = destinations.ids().get(local);
          long key = DrawKeys.ofNode(DrawKeys.ofRelation(Mix.at(batchKey, hop), relation), node);
          List<Edge> all = inEdges.get(relation).getOrDefault(node, List.of());
          for (Edge edge :
              draw(all, plan.get(PlanKey.FANOUT).get(hop), plan.get(PlanKey.REPLACE), key)) {
            edges.drawn().add(new Edge(edge.id(), sources.indexOf(edge.source()), local));
          }
        }
        edges.perHop().add(edges.drawn().size() - before);
      }
      endHop(result);
    }
  }

  private static void endHop(Result result) {
    result
        .nodes()
        .values()
        .forEach(nodes -> nodes.perHop().add(nodes.ids().size() - nodes.counted()));
  }

  private static List<Edge> draw(List<Edge> all, int fanout, boolean replace, long key) {
    if (fanout < 0 || all.isEmpty() || (!replace && all.size() <= fanout)) {
      return all;
    }
    if (replace) {
      return IntStream.range(0, fanout)
          .mapToObj(step -> all.get((int) Mix.below(key, step, all.size())))
          .toList();
    }
    Set<Integer> ranks = new LinkedHashSet<>();
    for (int step = 0; step < fanout; step++) {
      int top = all.size() - fanout + step;
      if (!ranks.add((int) Mix.below(key, step, top + 1L))) {
        ranks.add(top);
      }
    }
    return ranks.stream().map(all::get).toList();
  }
}
