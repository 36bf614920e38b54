package io.graphflux.graph;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.graph.internal.fit.Fitting;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Preloader;
import io.graphflux.memory.internal.Space;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a graph in memory from arrays and columns, given in any order. Methods that name no type
 * are for a homogeneous graph.
 *
 * <p>A type's node count is the declared one, else the length of its columns, else its largest id
 * plus one. Edge ids follow the order given. A node column called {@code key}, of text or integers,
 * holds the user's own ids, which must be distinct.
 *
 * <p>Each method changes this builder and returns it, so it is for one thread at a time. Arrays are
 * copied, and so is a column of a batch or of another graph, which may then be closed.
 */
public final class GraphBuilder {
  private final Lifetime lifetime;
  private final Space space;
  private final Preloader preloader;
  private final Map<String, NodeDraft> nodes = new LinkedHashMap<>();
  private final Map<Relation, EdgeDraft> edges = new LinkedHashMap<>();
  private @Nullable Members members;
  private @Nullable Graph origin;

  /** Builds a graph that has this lifetime, and whose adjacency is allocated in this space. */
  @Internal
  public GraphBuilder(Lifetime lifetime, Space space) {
    this.lifetime = lifetime;
    this.space = space;
    preloader = Preloader.NEVER;
  }

  GraphBuilder(Graph graph) {
    lifetime = graph.lifetime();
    space = Space.COLLECTED;
    preloader = graph.preloader();
    members = graph.members();
    origin = graph;
    graph.nodeSets().forEach((type, set) -> nodes.put(type, new NodeDraft(type, set)));
    graph.edgeSets().forEach((relation, set) -> edges.put(relation, new EdgeDraft(relation, set)));
  }

  public GraphBuilder nodes(int count) {
    return nodes(Graph.DEFAULT_TYPE, count);
  }

  /** Declares how many nodes a type has. */
  public GraphBuilder nodes(String type, int count) {
    nodeDraft(type).declare(count);
    return this;
  }

  public GraphBuilder nodeColumn(String name, Column column) {
    return nodeColumn(Graph.DEFAULT_TYPE, name, column);
  }

  /** Adds or replaces a column with a row for each node. */
  public GraphBuilder nodeColumn(String type, String name, Column column) {
    Names.checkColumn(name);
    nodeDraft(type).put(name, own(column));
    return this;
  }

  public GraphBuilder split(String name, int... nodeIds) {
    return split(Graph.DEFAULT_TYPE, name, nodeIds);
  }

  /**
   * Adds or replaces a named list of nodes, which a plan can take as its seeds. Overlap with other
   * splits is not checked.
   */
  public GraphBuilder split(String type, String name, int... nodeIds) {
    Names.checkSplit(name);
    nodeDraft(type).putSplit(name, Column.of(nodeIds));
    return this;
  }

  /** Adds or replaces a named list of edges, which a plan can take as its seeds, or be shown. */
  public GraphBuilder split(Relation relation, String name, long... edgeIds) {
    Names.checkSplit(name);
    edgeDraft(relation).putSplit(name, Column.of(edgeIds));
    return this;
  }

  /** Replaces all of a node type's splits, by int32 columns in this builder's lifetime or none. */
  @Internal
  public GraphBuilder splits(String type, Map<String, Column> all) {
    all.keySet().forEach(Names::checkSplit);
    nodeDraft(type).replaceSplits(all);
    return this;
  }

  /** Replaces all of a relation's splits likewise, by int64 columns. */
  @Internal
  public GraphBuilder splits(Relation relation, Map<String, Column> all) {
    all.keySet().forEach(Names::checkSplit);
    edgeDraft(relation).replaceSplits(all);
    return this;
  }

  /** Sets the cutoffs of a node type's splits, by name. Replacing a split drops its cutoff. */
  @Internal
  public GraphBuilder splitEnds(String type, Map<String, SplitEnd> all) {
    nodeDraft(type).replaceSplitEnds(all);
    return this;
  }

  /** Sets the cutoffs of a relation's splits likewise. */
  @Internal
  public GraphBuilder splitEnds(Relation relation, Map<String, SplitEnd> all) {
    edgeDraft(relation).replaceSplitEnds(all);
    return this;
  }

  public GraphBuilder edges(int[] sources, int[] destinations) {
    return edges(Relation.DEFAULT, sources, destinations);
  }

  /**
   * Sets a relation's edges: edge i runs from node {@code sources[i]} to node {@code
   * destinations[i]}.
   */
  public GraphBuilder edges(Relation relation, int[] sources, int[] destinations) {
    return edges(relation, Column.of(sources), Column.of(destinations));
  }

  /** Sets a relation's edges from two int32 or int64 columns of node ids. */
  public GraphBuilder edges(Relation relation, Column sources, Column destinations) {
    edgeDraft(relation).connect(own(sources), own(destinations));
    return this;
  }

  public GraphBuilder edgeColumn(String name, Column column) {
    return edgeColumn(Relation.DEFAULT, name, column);
  }

  /** Adds or replaces a column with a row for each edge. */
  public GraphBuilder edgeColumn(Relation relation, String name, Column column) {
    Names.checkColumn(name);
    edgeDraft(relation).put(name, own(column));
    return this;
  }

  /**
   * Checks the parts, and gives the graph, which the caller closes. Features that were made from
   * raw columns are made again if a split or such a column has changed.
   *
   * @throws IllegalArgumentException if an id is out of range, or a column has the wrong length
   */
  public Graph build() {
    Graph built = build(members, members == null || members.count() == 1);
    return origin == null ? built : Fitting.again(origin, built);
  }

  /** Checks the parts of a list, or with null of one graph, before the list's edges are grouped. */
  @Internal
  public Graph buildUnion(@Nullable Members list) {
    Graph union = build(null, list == null || list.count() == 1);
    if (list != null) {
      list.check(union.nodeSets(), Map.of());
    }
    return union;
  }

  private Graph build(@Nullable Members list, boolean indexKeys) {
    if (nodes.isEmpty()) {
      throw new IllegalArgumentException("A graph needs at least one node type.");
    }
    return lifetime.pinned(
        () -> {
          Map<String, NodeSet> nodeSets = new LinkedHashMap<>();
          nodes.forEach(
              (type, draft) ->
                  nodeSets.put(type, draft.build(() -> largestId(type), indexKeys, space)));
          Map<Relation, EdgeSet> edgeSets = new LinkedHashMap<>();
          edges.forEach(
              (relation, draft) ->
                  edgeSets.put(
                      relation,
                      draft.build(
                          requireNonNull(nodeSets.get(relation.source())).count(),
                          requireNonNull(nodeSets.get(relation.destination())).count(),
                          space)));
          if (list != null) {
            list.check(nodeSets, edgeSets);
          }
          Graph graph = new Graph(nodeSets, edgeSets, list, lifetime, preloader);
          checkTimeUnits(graph.info());
          return graph;
        });
  }

  /** Makes the graph a list. Its columns are in this builder's lifetime, or need none. */
  @Internal
  public GraphBuilder members(Members graphs) {
    members = graphs;
    return this;
  }

  @Internal
  public Lifetime lifetime() {
    return lifetime;
  }

  private static void checkTimeUnits(GraphInfo graph) {
    List<TimeUnit> units =
        Stream.of(graph.nodeTypes().values(), graph.relations().values(), List.of(graph.graphs()))
            .flatMap(Collection::stream)
            .flatMap(type -> type.columns().values().stream())
            .flatMap(column -> column.timeUnit().stream())
            .distinct()
            .toList();
    if (units.size() > 1) {
      throw new IllegalArgumentException(
          "A graph's times have one unit, not " + Messages.list(units) + ".");
    }
  }

  private long largestId(String type) {
    return edges.values().stream().mapToLong(draft -> draft.largestId(type)).max().orElse(-1);
  }

  private NodeDraft nodeDraft(String type) {
    Names.checkNodeType(type);
    return nodes.computeIfAbsent(type, NodeDraft::new);
  }

  private EdgeDraft edgeDraft(Relation relation) {
    nodeDraft(relation.source());
    nodeDraft(relation.destination());
    return edges.computeIfAbsent(relation, EdgeDraft::new);
  }

  /** A sampler pins only the graph, so a column that someone else could free is copied. */
  private Column own(Column column) {
    return column.lifetime() == lifetime || column.lifetime() == Lifetime.COLLECTED
        ? column
        : column.copy();
  }
}
