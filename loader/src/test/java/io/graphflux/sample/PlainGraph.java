package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Adjacency;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A graph as lists of edges, for the oracles to search from end to end. */
final class PlainGraph {
  /** The time of what has none, which is earlier than any other. */
  static final long NO_TIME = Long.MIN_VALUE;

  record Edge(long id, int source, int destination) {}

  private final Graph graph;
  private final Map<Relation, List<Edge>> edges = new LinkedHashMap<>();

  PlainGraph(Graph graph) {
    this.graph = graph;
    graph.edgeSets().forEach((relation, set) -> edges.put(relation, edgeList(set.adjacency())));
  }

  /**
   * The edges in id order. The hash, taken before they were sorted, proves them to be the input.
   */
  private static List<Edge> edgeList(Adjacency adjacency) {
    Compressed csc = adjacency.csc();
    List<Edge> edges = new ArrayList<>();
    for (int node = 0; node < csc.offsets().count() - 1; node++) {
      for (long at = csc.offsets().integer(node); at < csc.offsets().integer(node + 1L); at++) {
        long id = csc.edgeIds() == null ? at : csc.edgeIds().integer(at);
        edges.add(new Edge(id, (int) csc.neighbors().integer(at), node));
      }
    }
    assertThat(
            edges.stream()
                .mapToLong(edge -> EdgeList.hash(edge.id(), edge.source(), edge.destination()))
                .sum())
        .isEqualTo(adjacency.hash());
    edges.sort(Comparator.comparingLong(Edge::id));
    return edges;
  }

  Graph graph() {
    return graph;
  }

  Set<String> types() {
    return graph.info().nodeTypes().keySet();
  }

  Set<Relation> relations() {
    return edges.keySet();
  }

  int count(String type) {
    return (int) graph.nodes(type).length();
  }

  List<Edge> edges(Relation relation) {
    return edges.get(relation);
  }

  boolean hasSplits(Relation relation) {
    return !graph.info().relations().get(relation).splits().isEmpty();
  }

  long time(String type, String column, int node) {
    return time(graph.nodes(type), column, node);
  }

  long time(Relation relation, String column, Edge edge) {
    return time(graph.edges(relation), column, edge.id());
  }

  static long time(Frame frame, String column, long row) {
    return frame.columns().containsKey(column) ? frame.column(column).getLong(row) : NO_TIME;
  }

  /** The reverse relation, by the rules of docs/sampling.md. */
  Optional<Relation> reverse(Relation relation) {
    if (edges.containsKey(opposite(relation))) {
      return Optional.of(opposite(relation));
    }
    if (relation.source().equals(relation.destination())) {
      return Optional.of(relation);
    }
    List<Relation> twins = twins(relation);
    return twins.size() == 1 && twins(twins.get(0)).size() == 1
        ? Optional.of(twins.get(0))
        : Optional.empty();
  }

  private List<Relation> twins(Relation relation) {
    return relations().stream()
        .filter(other -> runOpposite(relation, other) && !edges.containsKey(opposite(other)))
        .filter(other -> edges(other).size() == edges(relation).size())
        .toList();
  }

  static boolean runOpposite(Relation one, Relation other) {
    return one.source().equals(other.destination()) && one.destination().equals(other.source());
  }

  /** The relation that runs the other way, and whose name differs by {@code rev_}. */
  static Relation opposite(Relation relation) {
    String name = relation.name();
    return new Relation(
        relation.destination(),
        name.startsWith("rev_") ? name.substring(4) : "rev_" + name,
        relation.source());
  }
}
