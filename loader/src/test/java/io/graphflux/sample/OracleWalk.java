package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Relation;
import io.graphflux.sample.BatchView.Arc;
import io.graphflux.sample.BatchView.Node;
import io.graphflux.sample.OracleRules.Seed;
import io.graphflux.sample.PlainGraph.Edge;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The breadth-first search of one batch. Where the rules leave a choice, it takes the one that the
 * sampler made, once it has checked that the rules allow it. Everything else it decides alone.
 */
final class OracleWalk {
  private final OracleRules rules;
  private final List<Seed> seeds;
  private final Consumer<String> met;

  /** Each seed node, be it the end of a link, has a tree. This is the row of its seed. */
  private final List<Integer> rowOfTree = new ArrayList<>();

  private final Map<String, List<Node>> nodes = new LinkedHashMap<>();
  private final Map<Relation, List<Arc>> drawn = new LinkedHashMap<>();

  OracleWalk(OracleRules rules, List<Seed> seeds, Consumer<String> met) {
    this.rules = rules;
    this.seeds = seeds;
    this.met = met;
    rules.graph.types().forEach(type -> nodes.put(type, new ArrayList<>()));
    rules
        .graph
        .relations()
        .forEach(relation -> drawn.put(rules.inBatch(relation), new ArrayList<>()));
  }

  /** Adds a node of hop 0, and gives its position. */
  int start(String type, int seedRow, int node) {
    Node added = BatchView.add(nodes.get(type), rules.disjoint ? rowOfTree.size() : 0, node, 0);
    rowOfTree.add(seedRow);
    if (added.copy() > 0) {
      met.accept("repeated seed");
    }
    return nodes.get(type).size() - 1;
  }

  /**
   * The tree of each node of a disjoint batch, found by following the directional edges out from
   * the seed nodes, since {@code batch} does not tell the ends of a link apart.
   */
  Map<String, int[]> trees(Batch directional) {
    Map<String, int[]> trees = new HashMap<>();
    if (!rules.disjoint) {
      return trees;
    }
    nodes.forEach(
        (type, starts) ->
            trees.put(
                type,
                IntStream.range(0, (int) directional.nodes(type).length())
                    .map(
                        at ->
                            at < starts.size() && starts.get(at).hop() == 0
                                ? starts.get(at).tree()
                                : -1)
                    .toArray()));
    for (int hop = 0; hop < rules.spec.hops(); hop++) {
      for (Relation relation : directional.relations()) {
        int[] ends = directional.edgeIndex(relation).toIntArray();
        int[] sources = trees.get(relation.source());
        for (int edge = 0; edge < ends.length / 2; edge++) {
          if (sources[ends[edge]] < 0) {
            sources[ends[edge]] = trees.get(relation.destination())[ends[ends.length / 2 + edge]];
          }
        }
      }
    }
    return trees;
  }

  int seedRow(Node node) {
    return rowOfTree.get(node.tree());
  }

  /** The batch that is due, given the sampler's directional one. */
  BatchView finish(BatchView sampled) {
    for (int hop = 0; hop < rules.spec.hops(); hop++) {
      for (Relation relation : rules.graph.relations()) {
        Relation shown = rules.inBatch(relation);
        Map<Node, List<Arc>> byDestination =
            sampled.edges().get(shown).stream().collect(Collectors.groupingBy(Arc::to));
        for (Node node : List.copyOf(nodes.get(shown.destination()))) {
          if (node.hop() == hop) {
            expand(relation, node, byDestination);
          }
        }
      }
    }
    return new BatchView(nodes, drawn);
  }

  private void expand(Relation relation, Node node, Map<Node, List<Arc>> sampled) {
    Relation shown = rules.inBatch(relation);
    List<Long> chosen = sampled.getOrDefault(node, List.of()).stream().map(Arc::id).toList();
    for (Edge edge : draw(relation, node, chosen)) {
      int neighbor = rules.neighbor(edge);
      Node from =
          firstCopy(shown.source(), node.tree(), neighbor)
              .orElseGet(
                  () ->
                      BatchView.add(
                          nodes.get(shown.source()), node.tree(), neighbor, node.hop() + 1));
      drawn.get(shown).add(new Arc(edge.id(), from, node, node.hop()));
    }
  }

  private List<Edge> draw(Relation relation, Node node, List<Long> chosen) {
    List<Edge> eligible = eligible(relation, node);
    int fanout = rules.fanout(relation, node.hop());
    boolean replace = rules.spec.get(PlanKey.REPLACE);
    if (fanout < 0 || eligible.isEmpty() || (!replace && eligible.size() <= fanout)) {
      return eligible;
    }
    if (rules.spec.get(PlanKey.MOST_RECENT)
        && rules.time(relation, eligible.get(0)) != PlainGraph.NO_TIME) {
      met.accept("latest of more");
      return eligible.stream()
          .sorted(
              Comparator.comparingLong((Edge edge) -> rules.time(relation, edge))
                  .thenComparingLong(Edge::id))
          .skip(eligible.size() - fanout)
          .toList();
    }
    met.accept("draw");
    List<Long> allowed = eligible.stream().map(Edge::id).toList();
    assertThat(chosen)
        .as("the draw of %s in %s", node, relation)
        .hasSize(fanout)
        .isSubsetOf(allowed);
    if (!replace) {
      assertThat(chosen).as("the draw of %s in %s", node, relation).doesNotHaveDuplicates();
    }
    return chosen.stream().map(id -> eligible.get(allowed.indexOf(id))).toList();
  }

  private List<Edge> eligible(Relation relation, Node node) {
    return rules.eligible(relation, node.id(), seeds.get(seedRow(node)), seeds);
  }

  private Optional<Node> firstCopy(String type, int tree, int id) {
    for (Node node : nodes.get(type)) {
      if (node.tree() == tree && node.id() == id) {
        return Optional.of(node);
      }
    }
    return Optional.empty();
  }

  BatchView induced() {
    Map<Relation, List<Arc>> edges = new LinkedHashMap<>();
    for (Relation relation : rules.graph.relations()) {
      Relation shown = rules.inBatch(relation);
      List<Arc> arcs = new ArrayList<>();
      for (Node node : nodes.get(shown.destination())) {
        for (Edge edge : eligible(relation, node)) {
          firstCopy(shown.source(), node.tree(), rules.neighbor(edge))
              .ifPresent(from -> arcs.add(arc(edge.id(), from, node)));
        }
      }
      edges.put(shown, arcs);
    }
    return new BatchView(nodes, edges);
  }

  BatchView bidirectional() {
    Map<Relation, Map<List<Node>, Long>> pairs = new LinkedHashMap<>();
    drawn.forEach(
        (shown, arcs) ->
            pairs.put(
                shown,
                arcs.stream()
                    .collect(
                        Collectors.toMap(
                            arc -> List.of(arc.from(), arc.to()), Arc::id, Math::min))));
    for (Relation relation : rules.graph.relations()) {
      Optional<Relation> reverse = rules.reverse(relation);
      Map<List<Node>, Long> back =
          pairs.computeIfAbsent(
              rules.inBatch(reverse.orElse(PlainGraph.opposite(relation))),
              added -> new HashMap<>());
      for (Arc arc : drawn.get(rules.inBatch(relation))) {
        back.computeIfAbsent(
            List.of(arc.to(), arc.from()),
            pair -> reverse.map(other -> wayBack(other, arc)).orElse(-1L));
      }
    }
    Map<Relation, List<Arc>> edges = new LinkedHashMap<>();
    pairs.forEach(
        (shown, ids) ->
            edges.put(
                shown,
                ids.keySet().stream()
                    .map(pair -> arc(ids.get(pair), pair.get(0), pair.get(1)))
                    .toList()));
    return new BatchView(nodes, edges);
  }

  private long wayBack(Relation reverse, Arc arc) {
    long id =
        rules.visible(reverse, arc.from().id(), seeds.get(seedRow(arc.to())), seeds).stream()
            .filter(edge -> rules.neighbor(edge) == arc.to().id())
            .mapToLong(Edge::id)
            .min()
            .orElse(-1);
    met.accept(id < 0 ? "added way back" : "stored way back");
    return id;
  }

  private Arc arc(long id, Node from, Node to) {
    return new Arc(id, from, to, Math.min(to.hop(), rules.spec.hops() - 1));
  }
}
