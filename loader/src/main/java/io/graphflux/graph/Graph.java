package io.graphflux.graph;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.GraphSummary;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Preloader;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An immutable graph, built in memory or mapped from a store. A homogeneous graph is the case of
 * one node type and one relation, and the methods that name neither are for it.
 *
 * <p>Closing a graph fails its loaders, and frees its memory once the batches being made have
 * ended. Batches already handed out stay valid.
 *
 * <p>Whoever opens or builds a graph closes it; no loader or worker does. Any number of threads and
 * loaders may share it. Its frames and columns are views, which throw {@link IllegalStateException}
 * once it is closed.
 */
public final class Graph implements AutoCloseable {
  /** The only node type of a homogeneous graph. */
  public static final String DEFAULT_TYPE = "node";

  private final Map<String, NodeSet> nodes;
  private final Map<Relation, EdgeSet> edges;
  private final Lifetime lifetime;
  private final Preloader preloader;
  private final @Nullable Members members;
  private final boolean ownsLifetime;
  private volatile @Nullable GraphInfo info;

  @Internal
  public Graph(
      Map<String, NodeSet> nodes,
      Map<Relation, EdgeSet> edges,
      @Nullable Members members,
      Lifetime lifetime,
      Preloader preloader) {
    this(nodes, edges, members, lifetime, preloader, true);
  }

  private Graph(
      Map<String, NodeSet> nodes,
      Map<Relation, EdgeSet> edges,
      @Nullable Members members,
      Lifetime lifetime,
      Preloader preloader,
      boolean ownsLifetime) {
    this.nodes = Collections.unmodifiableMap(new LinkedHashMap<>(nodes));
    this.edges = Collections.unmodifiableMap(new LinkedHashMap<>(edges));
    this.members = members;
    this.lifetime = lifetime;
    this.preloader = preloader;
    this.ownsLifetime = ownsLifetime;
    // A view is not hashed until someone asks.
    info = ownsLifetime ? summarise() : null;
  }

  /** Parts of another graph, which stays open when the view is closed. */
  @Internal
  public static Graph viewOf(
      Graph whole, Map<String, NodeSet> nodes, Map<Relation, EdgeSet> edges) {
    return new Graph(nodes, edges, null, whole.lifetime, Preloader.NEVER, false);
  }

  /** Starts a graph in memory, which needs no store to be sampled. */
  public static GraphBuilder builder() {
    return new GraphBuilder(new Lifetime("graph", () -> {}), Space.COLLECTED);
  }

  /** Starts from this graph. The result shares its memory, so closing either closes both. */
  public GraphBuilder toBuilder() {
    lifetime.checkOpen();
    return new GraphBuilder(this);
  }

  /** Its version, types, counts and columns, which stay valid after it is closed. */
  public GraphInfo info() {
    GraphInfo known = info;
    if (known == null) {
      known = summarise();
      info = known;
    }
    return known;
  }

  public Frame nodes() {
    return nodes(Messages.only(nodes.keySet(), "node type"));
  }

  /** The columns of a node type, in which row i is node i. */
  public Frame nodes(String type) {
    return nodeSet(type).columns();
  }

  public Frame edges() {
    return edges(Messages.only(edges.keySet(), "relation"));
  }

  /** The columns of a relation, in which row i is edge i. */
  public Frame edges(Relation relation) {
    return edgeSet(relation).columns();
  }

  public Column split(String name) {
    return split(Messages.only(nodes.keySet(), "node type"), name);
  }

  /** The source of each edge, as int32 node ids in edge-id order. */
  public Column sources(Relation relation) {
    return ends(relation, EdgeList::sources);
  }

  /** The destination of each edge, as int32 node ids in edge-id order. */
  public Column destinations(Relation relation) {
    return ends(relation, EdgeList::destinations);
  }

  private Column ends(Relation relation, Function<EdgeList, Rows> end) {
    return lifetime.read(
        FileCheck.VALUE,
        () ->
            new Column(
                ColumnType.of(ElementType.INT32),
                end.apply(edgeSet(relation).adjacency().coo()),
                lifetime,
                null));
  }

  /** The int64 edge ids in a split. */
  public Column split(Relation relation, String name) {
    return SplitNames.named(edgeSet(relation).splits(), name);
  }

  /** The node ids in a split, which is named in any letter case. */
  public Column split(String type, String name) {
    return SplitNames.named(nodeSet(type).splits(), name);
  }

  /** The id of the node with this key. Where a type has no column {@code key}, ids are the keys. */
  public OptionalInt nodeId(String type, String key) {
    int id = lifetime.read(FileCheck.VALUE, () -> nodeSet(type).find(key));
    return id < 0 ? OptionalInt.empty() : OptionalInt.of(id);
  }

  /**
   * It may be called twice, and from any thread. On a graph that {@link GraphList#get} gave it does
   * nothing.
   */
  @Override
  public void close() {
    if (ownsLifetime) {
      lifetime.close();
    }
  }

  /**
   * Reads all of the files that it is mapped from, if any, and checks their checksums.
   *
   * @throws DamagedException if one is wrong
   */
  @Internal
  public void verify() {
    lifetime.checkFiles(FileCheck.ALL);
  }

  /** Where the graphs lie, if this is the union of a list. */
  @Internal
  public @Nullable Members members() {
    return members;
  }

  @Internal
  public NodeSet nodeSet(String type) {
    lifetime.checkOpen();
    return Messages.named(nodes, type, "node type");
  }

  @Internal
  public EdgeSet edgeSet(Relation relation) {
    lifetime.checkOpen();
    return Messages.named(edges, relation, "relation");
  }

  @Internal
  public Map<String, NodeSet> nodeSets() {
    return nodes;
  }

  @Internal
  public Map<Relation, EdgeSet> edgeSets() {
    return edges;
  }

  @Internal
  public Lifetime lifetime() {
    return lifetime;
  }

  @Internal
  public Preloader preloader() {
    return preloader;
  }

  private GraphInfo summarise() {
    return lifetime.pinned(() -> GraphSummary.of(nodes, edges, members));
  }
}
