package io.graphflux.sample;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A batch's nodes and edges as values, which do not depend on their order within a hop. */
record BatchView(Map<String, List<Node>> nodes, Map<Relation, List<Arc>> edges) {
  /**
   * A row of {@code n_id}.
   *
   * @param tree in a disjoint batch the subgraph that it lies in, counted as its seed was; else 0
   * @param copy how many rows before it have the same tree and id
   */
  record Node(int tree, int id, int copy, int hop) {
    @Override
    public String toString() {
      return tree + "/" + id + "'".repeat(copy) + "@" + hop;
    }
  }

  record Arc(long id, Node from, Node to, int hop) {
    @Override
    public String toString() {
      return from + " -" + id + "-> " + to + " in hop " + hop;
    }
  }

  /** Takes {@code batch} as each node's tree. */
  static BatchView of(Batch batch) {
    return of(batch, Map.of());
  }

  static BatchView of(Batch batch, Map<String, int[]> treesByType) {
    BatchView view = new BatchView(new LinkedHashMap<>(), new LinkedHashMap<>());
    for (String type : batch.nodeTypes()) {
      Frame frame = batch.nodes(type);
      int[] ids = frame.column("n_id").toIntArray();
      int[] trees =
          frame.columns().containsKey("batch")
              ? frame.column("batch").toIntArray()
              : new int[ids.length];
      view.nodes.put(
          type, nodes(ids, treesByType.getOrDefault(type, trees), batch.numSampledNodes(type)));
    }
    for (Relation relation : batch.relations()) {
      view.addEdges(
          relation,
          batch.edges(relation).column("e_id").toIntArray(),
          batch.edgeIndex(relation).toIntArray(),
          batch.numSampledEdges(relation));
    }
    return view;
  }

  static List<Node> nodes(int[] ids, int[] trees, int[] perHop) {
    List<Node> nodes = new ArrayList<>();
    for (int row = 0; row < ids.length; row++) {
      add(nodes, trees[row], ids[row], hopOf(row, perHop));
    }
    return nodes;
  }

  static Node add(List<Node> nodes, int tree, int id, int hop) {
    int copy = 0;
    for (Node node : nodes) {
      copy += node.tree == tree && node.id == id ? 1 : 0;
    }
    nodes.add(new Node(tree, id, copy, hop));
    return nodes.get(nodes.size() - 1);
  }

  void addEdges(Relation relation, int[] ids, int[] ends, int[] perHop) {
    List<Node> sources = nodes.get(relation.source());
    List<Node> destinations = nodes.get(relation.destination());
    edges.put(
        relation,
        IntStream.range(0, ids.length)
            .mapToObj(
                e ->
                    new Arc(
                        ids[e],
                        sources.get(ends[e]),
                        destinations.get(ends[ids.length + e]),
                        hopOf(e, perHop)))
            .toList());
  }

  /** The hop of a row, or -1 if the counts do not reach it. */
  private static int hopOf(int row, int[] perHop) {
    for (int hop = 0, end = 0; hop < perHop.length; hop++) {
      end += perHop[hop];
      if (row < end) {
        return hop;
      }
    }
    return -1;
  }

  /** A multiset, in a form that shows a difference well. */
  static List<String> sorted(Stream<?> values) {
    return values.map(Object::toString).sorted().toList();
  }
}
