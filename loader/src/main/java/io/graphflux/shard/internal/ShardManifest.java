package io.graphflux.shard.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Adjacency;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Preloader;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreFormat;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A sharded store's {@code graph.json}. */
public final class ShardManifest {
  private final ShardLayout layout;
  private final Map<String, String> hashes;
  private final List<Folder> folders;

  /** Where a shard lies, and the version of each of its stores. */
  public record Folder(@JsonProperty("folder") String name, Map<String, String> stores) {}

  private record Stored(
      String version,
      boolean outEdges,
      JsonNode graph,
      Map<String, String> hashes,
      List<Folder> shards) {}

  private ShardManifest(ShardLayout layout, Map<String, String> hashes, List<Folder> folders) {
    if (folders.size() != layout.shardCount()) {
      throw new IllegalArgumentException(
          "it lists " + folders.size() + " of " + layout.shardCount() + " shards");
    }
    this.layout = layout;
    this.hashes = hashes;
    this.folders = folders;
  }

  /** Of all shards, in order. */
  public static ShardManifest of(ShardLayout layout, List<ShardReceipt> shards) {
    Map<String, Long> sums = new TreeMap<>();
    shards.forEach(
        shard -> shard.hashes().forEach((key, hash) -> sums.merge(key, hash, Long::sum)));
    Map<String, String> hashes = new TreeMap<>();
    sums.forEach((key, sum) -> hashes.put(key, HexFormat.of().toHexDigits(sum)));
    return new ShardManifest(
        layout,
        hashes,
        shards.stream().map(shard -> new Folder(shard.folder(), shard.stores())).toList());
  }

  /** Throws {@link GraphFluxException} if it is damaged, or not that of a sharded store. */
  public static ShardManifest of(Object store, Manifest manifest) {
    if (!manifest.isSharded()) {
      throw new GraphFluxException(
          "The store " + store + " is not sharded. Import it with " + Setting.SHARDS + ".");
    }
    try {
      return read(manifest.json());
    } catch (IllegalArgumentException e) {
      throw Manifest.damaged(store, e);
    }
  }

  private static ShardManifest read(Json json) {
    Stored stored = json.as(Stored.class);
    for (Folder folder : stored.shards) {
      if (!StoreFormat.isShard(folder.name)
          || !folder.stores.keySet().stream().allMatch(name -> name.matches("[a-z]+"))) {
        throw new IllegalArgumentException(
            Messages.quote(folder.name) + " is not a shard's folder");
      }
    }
    ShardManifest manifest =
        new ShardManifest(
            new ShardLayout(
                GraphInfoJson.read(json.get("graph")), stored.shards.size(), stored.outEdges),
            stored.hashes,
            stored.shards);
    if (!manifest.info().version().equals(stored.version)) {
      throw new IllegalArgumentException("the hashes of its parts do not give its version");
    }
    return manifest;
  }

  public ObjectNode toJson() {
    GraphInfo info = info();
    Stored stored =
        new Stored(info.version(), layout.outEdges(), GraphInfoJson.write(info), hashes, folders);
    return Manifest.newTree().setAll(Json.write(stored));
  }

  public ShardLayout layout() {
    return layout;
  }

  public List<Folder> folders() {
    return folders;
  }

  public GraphInfo info() {
    return outline(Lifetime.COLLECTED).info();
  }

  /**
   * The graph with all its counts, types and hashes, and none of its data. So it has the undivided
   * graph's version.
   */
  Graph outline(Lifetime lifetime) {
    GraphInfo graph = layout.graph();
    Map<String, NodeSet> nodes = new LinkedHashMap<>();
    for (String type : graph.nodeTypes().keySet()) {
      Part part = new Part.Nodes(type);
      nodes.put(
          type,
          new NodeSet(
              columnsOf(part),
              splitsOf(part, ElementType.INT32),
              part.info(graph).splitEnds(),
              null));
    }
    Map<Relation, EdgeSet> edges = new LinkedHashMap<>();
    for (Relation relation : graph.relations().keySet()) {
      Part part = new Part.Edges(relation);
      Adjacency.Bounds bounds =
          new Adjacency.Bounds(
              relation,
              Messages.named(nodes, relation.source(), "node type").count(),
              Messages.named(nodes, relation.destination(), "node type").count(),
              part.info(graph).count());
      Supplier<EdgeList> absent =
          () -> {
            throw new IllegalStateException("The edges lie in shards.");
          };
      edges.put(
          relation,
          new EdgeSet(
              columnsOf(part),
              new Adjacency(
                  bounds,
                  absent,
                  hash(ShardReceipt.keyOfEdges(layout.typeOf(part))),
                  Space.COLLECTED),
              splitsOf(part, ElementType.INT64),
              part.info(graph).splitEnds()));
    }
    return new Graph(nodes, edges, null, lifetime, Preloader.NEVER);
  }

  private Frame columnsOf(Part part) {
    TypeInfo rows = part.info(layout.graph());
    Map<String, Column> columns = new LinkedHashMap<>();
    rows.columns()
        .forEach(
            (name, type) ->
                columns.put(
                    name,
                    hollow(
                        type, rows.count(), ShardReceipt.keyOfColumn(layout.typeOf(part), name))));
    return Frame.of(rows.count(), columns);
  }

  private Map<String, Column> splitsOf(Part part, ElementType ids) {
    Map<String, Column> splits = new LinkedHashMap<>();
    part.info(layout.graph())
        .splits()
        .forEach(
            (name, count) ->
                splits.put(
                    name,
                    hollow(
                        ColumnType.of(ids),
                        count,
                        ShardReceipt.keyOfSplit(layout.typeOf(part), name))));
    return splits;
  }

  private Column hollow(ColumnType type, long count, String key) {
    return new Column(
        type, Rows.of(Space.COLLECTED.allocate(0), count, 0), Lifetime.COLLECTED, hash(key));
  }

  private long hash(String key) {
    return HexFormat.fromHexDigitsToLong(Messages.named(hashes, key, "hash"));
  }
}
