package io.graphflux.store.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Adjacency;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.DenseOffsets;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.GroupOffsets;
import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.SparseOffsets;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Startup;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.Preloader;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Values;
import io.graphflux.store.Preload;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a store's manifest into a graph of mapped files, of which it reads only the headers. */
public final class StoreReader {
  private static final ColumnType INT32 = ColumnType.of(ElementType.INT32);
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  /** More rows than any disk holds, and few enough that their sizes do not overflow. */
  private static final long MOST_ROWS = 1L << 48;

  private final Path store;
  private final Manifest manifest;
  private final Arena arena;
  private final DataFiles files;

  /** An open graph, the file that each of its parts came from, and any entry for its log. */
  public record Opened(Graph graph, Map<Values, String> files, Json live) {}

  private StoreReader(Path store, Manifest manifest, MappedFiles mapped) {
    this.store = store;
    this.manifest = manifest;
    arena = new Arena(mapped::check);
    files = new DataFiles(store, manifest, arena, mapped);
  }

  /** Refuses a live store, whose manifest alone is not its graph. */
  public static Opened read(Path store, Preload preload) {
    Opened opened = readAny(store, preload);
    if (opened.live().isPresent()) {
      opened.graph().close();
      throw new GraphFluxException(
          "The store "
              + store
              + " is live: it has been fed, and changes only by commits. For a fixed copy, export"
              + " it and import that. In Java, open it with LiveGraph.");
    }
    return opened;
  }

  /** The files that the manifest names now. */
  public static List<String> dataFiles(Path store) {
    Opened opened = readAny(store, Preload.NO);
    opened.graph().close();
    return opened.files().values().stream().distinct().sorted().toList();
  }

  /** Opens a shard's store, whose files are checked together with those of the others. */
  public static Graph readPart(Path store, Preload preload, MappedFiles all) {
    try {
      return new StoreReader(store, Manifest.read(store), all).open(preload).graph();
    } catch (DamagedException e) {
      throw all.report(e);
    }
  }

  public static Opened readAny(Path store, Preload preload) {
    Startup.checkJvm();
    byte[] manifest = Manifest.bytesOf(store);
    while (true) {
      try {
        return new StoreReader(store, Manifest.parse(store, manifest), new MappedFiles())
            .open(preload);
      } catch (GraphFluxException e) {
        // A writer may have committed, and deleted the old files, since the manifest was read.
        byte[] latest = Manifest.bytesOf(store);
        if (Arrays.equals(latest, manifest)) {
          throw e;
        }
        manifest = latest;
      }
    }
  }

  private Opened open(Preload preload) {
    try {
      Graph graph = graph(preload);
      return new Opened(graph, files.opened(graph), manifest.json().get(Manifest.LIVE));
    } catch (IllegalArgumentException e) {
      arena.close();
      throw Manifest.damaged(store, e);
    } catch (RuntimeException e) {
      arena.close();
      throw e;
    }
  }

  private Graph graph(Preload preload) {
    if (manifest.isSharded()) {
      throw new GraphFluxException(
          "The store "
              + store
              + " is sharded, and can only be described, sampled and served. For this, import it"
              + " without "
              + Setting.SHARDS
              + ".");
    }
    Json root = manifest.json();
    Members members = root.get("graph_list").optional(this::members).orElse(null);
    Map<String, NodeSet> nodes =
        root.get("node_types").map(json -> nodeSet(json, members == null || members.count() == 1));
    Map<Relation, EdgeSet> edges = new LinkedHashMap<>();
    root.get("edge_types")
        .map(json -> json)
        .forEach(
            (name, json) -> {
              Relation relation = Relation.parse(name);
              edges.put(
                  relation,
                  edgeSet(
                      json,
                      new Adjacency.Bounds(
                          relation,
                          Messages.named(nodes, relation.source(), "node type").count(),
                          Messages.named(nodes, relation.destination(), "node type").count(),
                          json.get("count").count(MOST_ROWS))));
            });
    Graph graph = new Graph(nodes, edges, members, arena.lifetime(), preloader(preload));
    if (!graph.info().version().equals(root.get("version").text())) {
      throw new IllegalArgumentException("the hashes of its parts do not give its version");
    }
    return graph;
  }

  private Preloader preloader(Preload preload) {
    return switch (preload) {
      case AUTO -> Preloader.whenItFits(arena);
      case YES -> Preloader.always(arena);
      case NO -> Preloader.NEVER;
    };
  }

  private NodeSet nodeSet(Json json, boolean keysAreIndexed) {
    json.allowOnly(List.of("count", "columns", "splits", SplitEnd.KEY, "key_index"));
    Frame frame = frame(json, json.get("count").count(NodeSet.MOST_NODES));
    Map<String, Column> splits = splits(json.get("splits"), INT32);
    Column keys = frame.columns().get(Names.KEY);
    return new NodeSet(
        frame,
        splits,
        SplitEnd.read(json),
        keys == null || !keysAreIndexed
            ? null
            : new KeyIndex(
                keys, rows(json.get("key_index"), INT32, KeyIndex.slotsFor(frame.length()))));
  }

  private EdgeSet edgeSet(Json json, Adjacency.Bounds bounds) {
    json.allowOnly(
        List.of("count", "columns", "hash", "splits", SplitEnd.KEY, "coo", "csr", "csc"));
    long count = bounds.edgeCount();
    EdgeList coo =
        json.get("coo")
            .optional(
                ends ->
                    new EdgeList(
                        rows(ends.get("sources"), INT32, count),
                        rows(ends.get("destinations"), INT32, count)))
            .orElse(null);
    Compressed csr =
        json.get("csr")
            .optional(parts -> compressed(parts, bounds.sourceCount(), count))
            .orElse(null);
    Compressed csc =
        json.get("csc")
            .optional(parts -> compressed(parts, bounds.destinationCount(), count))
            .orElse(null);
    return new EdgeSet(
        frame(json, count),
        new Adjacency(bounds, hash(json), coo, csr, csc),
        json.get("splits").optional(splits -> splits(splits, INT64)).orElse(Map.of()),
        SplitEnd.read(json));
  }

  private Map<String, Column> splits(Json json, ColumnType ids) {
    return json.map(split -> column(split, ids, split.get("count").count(MOST_ROWS)));
  }

  /** A damaged key must not pass for absent edge ids, which would mean other ids. */
  private Compressed compressed(Json json, int owners, long count) {
    boolean isSparse = json.get("owners").isPresent();
    json.allowOnly(List.of(isSparse ? "owners" : "offsets", "neighbors", "edge_ids"));
    Rows edgeIds =
        json.get("edge_ids")
            .optional(file -> rows(file, count <= Integer.MAX_VALUE ? INT32 : INT64, count))
            .orElse(null);
    GroupOffsets offsets =
        isSparse
            ? new SparseOffsets(rows(json.get("owners"), INT32, count), owners)
            : new DenseOffsets(rows(json.get("offsets"), INT64, owners + 1L));
    return new Compressed(offsets, rows(json.get("neighbors"), INT32, count), edgeIds);
  }

  private Members members(Json json) {
    Function<String, Map<String, Column>> group =
        name ->
            json.get(name)
                .map(
                    column ->
                        column(
                            column,
                            ColumnTypeJson.read(column),
                            column.get("count").count(MOST_ROWS)));
    return new Members(
        Frame.of(json.get("count").count(NodeSet.MOST_NODES), group.apply("columns")),
        group.apply("labels"),
        group.apply("splits"),
        group.apply("ptr"),
        group.apply("present"));
  }

  private Frame frame(Json json, long count) {
    return Frame.of(
        count,
        json.get("columns").map(column -> column(column, ColumnTypeJson.read(column), count)));
  }

  private Column column(Json json, ColumnType type, long count) {
    return new Column(type, values(json.get("file"), type, count), arena.lifetime(), hash(json));
  }

  private static long hash(Json json) {
    return HexFormat.fromHexDigitsToLong(json.get("hash").text());
  }

  private Rows rows(Json place, ColumnType type, long count) {
    return (Rows) values(place, type, count);
  }

  private Values values(Json place, ColumnType type, long count) {
    if (!place.node().isObject()) {
      return files.map(place.text(), file -> file.values(type, count));
    }
    SharedFiles.Place shared = place.as(SharedFiles.Place.class);
    return files.map(shared.file(), file -> file.part(type, shared.firstRow(), count));
  }

  public static DamagedException damaged(Object file, String cause, @Nullable Throwable failure) {
    return new DamagedException(
        "The store is damaged: "
            + file
            + ": "
            + cause.replaceAll("\\.$", "")
            + ". Restore it, or import the graph again.",
        failure);
  }
}
