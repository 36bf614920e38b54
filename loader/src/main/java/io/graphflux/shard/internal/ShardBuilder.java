package io.graphflux.shard.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.GroupOffsets;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowHash;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.store.Store;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.StoreFormat;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts one shard together from its rows, and writes it. It needs nothing of the other shards. Every
 * part of the layout must be given, also where this shard has no row of it. Columns are in the
 * builder's lifetime, or need none.
 */
public final class ShardBuilder {
  private static final ColumnType INT32 = ColumnType.of(ElementType.INT32);
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  private final ShardLayout layout;
  private final int shard;
  private final Space space;
  private final Lifetime lifetime;
  private final Map<String, GraphBuilder> stores = new TreeMap<>();
  private final Map<String, Long> hashes = new TreeMap<>();

  /**
   * The edges of the shard's nodes, by owner and then by edge id. Ids are the graph's own.
   *
   * @param owners int32
   * @param neighbors int32
   * @param edgeIds int64
   * @param columns each edge's {@link ShardLayout#drawColumns}
   * @param neighborTimes each neighbour's {@link ShardLayout#neighborTimes}
   * @param splits for each of the relation's, whether the edge at a place is in it
   */
  public record Owned(
      Column owners,
      Column neighbors,
      Column edgeIds,
      Map<String, Column> columns,
      Map<String, Column> neighborTimes,
      Map<String, LongPredicate> splits) {}

  public ShardBuilder(ShardLayout layout, int shard, Space space, Lifetime lifetime) {
    this.layout = layout;
    this.shard = shard;
    this.space = space;
    this.lifetime = lifetime;
  }

  /** The shard's rows of one column of a node type or relation. */
  public void column(ColumnRef column, Column rows) {
    put(layout.placeOf(column), column.part().info(layout.graph()).count(), rows);
    hashes.put(ShardReceipt.keyOfColumn(layout.typeOf(column.part()), column.name()), hash(rows));
  }

  /** The ids at the shard's positions of a split: int32 for nodes, and int64 for edges. */
  public void split(Part part, String name, Column ids) {
    put(
        layout.placeOfSplit(part, name),
        Messages.named(part.info(layout.graph()).splits(), name, "split"),
        ids);
    hashes.put(ShardReceipt.keyOfSplit(layout.typeOf(part), name), hash(ids));
  }

  /** The int32 ends of the edges whose rows the shard has. */
  public void ends(Relation relation, Column sources, Column destinations) {
    Part part = new Part.Edges(relation);
    put(
        layout.placeOfEnd(relation, ShardLayout.SOURCE),
        part.info(layout.graph()).count(),
        sources);
    put(
        layout.placeOfEnd(relation, ShardLayout.DESTINATION),
        part.info(layout.graph()).count(),
        destinations);
    Rows from = sources.rows();
    Rows to = destinations.rows();
    hashes.put(
        ShardReceipt.keyOfEdges(layout.typeOf(part)),
        LongStream.range(0, from.count())
            .map(row -> EdgeList.hash(layout.rowAt(shard, row), from.integer(row), to.integer(row)))
            .sum());
  }

  /** The in-edges of the shard's nodes, or their out-edges. */
  public void edges(Relation relation, boolean outward, Owned edges) {
    Relation local = layout.localRelation(relation);
    long count = edges.owners.length();
    int owners =
        layout.rowsIn(shard, nodeCount(outward ? relation.source() : relation.destination()));
    Rows ownerIds = edges.owners.rows();
    GraphBuilder store =
        store(outward ? ShardLayout.OUT : ShardLayout.IN)
            .nodes(local.source(), nodeCount(outward ? relation.destination() : relation.source()))
            .nodes(local.destination(), owners)
            .edges(
                local,
                edges.neighbors,
                integers(INT32, count, at -> layout.localRow(ownerIds.integer(at))));
    putIds(store, local, owners, edges, new Part.Edges(relation).info(layout.graph()).count());
    edges.columns.forEach(
        (name, column) -> store.edgeColumn(local, ShardLayout.edgeColumn(name), column));
    edges.neighborTimes.forEach(
        (name, times) ->
            store.edgeColumn(
                local, ShardLayout.laterColumn(name), later(times, edges.columns.get(name))));
    Map<String, Column> splits = new LinkedHashMap<>();
    edges.splits.forEach(
        (name, holds) -> {
          PrimitiveIterator.OfLong members = LongStream.range(0, count).filter(holds).iterator();
          splits.put(
              name,
              integers(
                  INT64,
                  LongStream.range(0, count).filter(holds).count(),
                  at -> members.nextLong()));
        });
    store.splits(local, splits);
  }

  /** Writes the shard into a new folder, which {@link StoreFormat#newShard} has named. */
  public ShardReceipt write(Path folder) {
    Map<String, String> versions = new TreeMap<>();
    stores.forEach(
        (name, builder) -> {
          Graph graph = builder.build();
          Store.save(graph, folder.resolve(name));
          versions.put(name, graph.info().version());
        });
    Disk.syncFolder(folder);
    return new ShardReceipt(folder.getFileName().toString(), versions, hashes);
  }

  /**
   * Where each node's edge ids are consecutive, as in input that is sorted, only its first is kept,
   * unless the edges are sparse.
   */
  private void putIds(
      GraphBuilder store, Relation local, int ownerCount, Owned edges, long edgeCount) {
    Rows owners = edges.owners.rows();
    Rows ids = edges.edgeIds.rows();
    boolean byOwner = !GroupOffsets.areSparse(ids.count(), ownerCount);
    Rows firsts = Rows.allocate(space, byOwner ? ownerCount : 0, Long.BYTES);
    for (long at = 0, lastOwner = -1, lastId = -1; at < ids.count(); at++) {
      long owner = owners.integer(at);
      long id = ids.integer(at);
      if (layout.shardOf(owner) != shard
          || owner < lastOwner
          || (owner == lastOwner && id <= lastId)) {
        throw new IllegalArgumentException(
            "Edge " + id + " is out of order, or not of shard " + shard + ".");
      }
      if (byOwner && owner != lastOwner) {
        firsts.putInteger(layout.localRow(owner), id);
      }
      byOwner &= owner != lastOwner || id == lastId + 1;
      lastOwner = owner;
      lastId = id;
    }
    if (byOwner) {
      store.nodeColumn(
          local.destination(), ShardLayout.ID, new Column(INT64, firsts, lifetime, null));
    } else {
      store.edgeColumn(
          local,
          ShardLayout.ID,
          edgeCount <= Integer.MAX_VALUE
              ? integers(INT32, ids.count(), ids::integer)
              : edges.edgeIds);
    }
  }

  private Column later(Column neighborTimes, @Nullable Column ownTimes) {
    LongUnaryOperator neighbor = Elements.integers(neighborTimes);
    LongUnaryOperator own =
        ownTimes != null && Elements.holdsTimes(ownTimes.type())
            ? Elements.integers(ownTimes)
            : neighbor;
    return integers(
        INT64,
        neighborTimes.length(),
        at -> Math.max(neighbor.applyAsLong(at), own.applyAsLong(at)));
  }

  private Column integers(ColumnType type, long count, LongUnaryOperator valueAt) {
    Rows rows = Rows.allocate(space, count, type.rowBytes());
    for (long at = 0; at < count; at++) {
      rows.putInteger(at, valueAt.applyAsLong(at));
    }
    return new Column(type, rows, lifetime, null);
  }

  private void put(ShardLayout.Place place, long countOfAll, Column rows) {
    store(place.store())
        .nodes(place.type(), layout.rowsIn(shard, countOfAll))
        .nodeColumn(place.type(), place.column(), rows);
  }

  private GraphBuilder store(String name) {
    return stores.computeIfAbsent(name, absent -> new GraphBuilder(lifetime, space));
  }

  private int nodeCount(String type) {
    return (int) new Part.Nodes(type).info(layout.graph()).count();
  }

  private long hash(Column rows) {
    long sum = 0;
    for (long row = 0; row < rows.length(); row++) {
      Region bytes = rows.values().row(row);
      sum += RowHash.of(layout.rowAt(shard, row), bytes, 0, bytes.size());
    }
    return sum;
  }
}
