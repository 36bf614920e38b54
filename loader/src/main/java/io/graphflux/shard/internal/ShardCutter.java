package io.graphflux.shard.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.EdgeFilter;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.GroupOffsets;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Rows;
import io.graphflux.store.internal.StoreWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

/** Splits a graph on this machine into shards, one at a time. */
public final class ShardCutter {
  private final Graph graph;
  private final ShardLayout layout;
  private final int shard;
  private final Arena arena;
  private final ShardBuilder builder;

  private ShardCutter(Graph graph, ShardLayout layout, int shard, Arena arena) {
    this.graph = graph;
    this.layout = layout;
    this.shard = shard;
    this.arena = arena;
    builder = new ShardBuilder(layout, shard, arena::allocate, arena.lifetime());
  }

  /** Makes the shards the writer's store. */
  public static void write(
      Graph graph, int shardCount, Collection<AdjacencyFormat> formats, StoreWriter writer) {
    ShardLayout layout =
        new ShardLayout(graph.info(), shardCount, formats.contains(AdjacencyFormat.CSR));
    List<ShardReceipt> shards = new ArrayList<>();
    for (int shard = 0; shard < shardCount; shard++) {
      try (Arena arena = new Arena()) {
        ShardCutter cutter = new ShardCutter(graph, layout, shard, arena);
        shards.add(
            graph.lifetime().read(FileCheck.READ, cutter::cut).write(writer.newShard(shard)));
      }
    }
    ShardManifest manifest = ShardManifest.of(layout, shards);
    if (!manifest.info().version().equals(graph.info().version())) {
      throw new GraphFluxException(
          "The graph's checksums are wrong, so it is damaged. Restore it, or import it again.");
    }
    writer.commitShards(manifest.toJson());
  }

  private ShardBuilder cut() {
    graph
        .nodeSets()
        .forEach((type, nodes) -> rows(new Part.Nodes(type), nodes.columns(), nodes.splits()));
    graph
        .edgeSets()
        .forEach(
            (relation, edges) -> {
              rows(new Part.Edges(relation), edges.columns(), edges.splits());
              builder.ends(
                  relation, share(graph.sources(relation)), share(graph.destinations(relation)));
              builder.edges(
                  relation, false, owned(relation, edges.adjacency().csc(), relation.source()));
              if (layout.outEdges()) {
                builder.edges(
                    relation,
                    true,
                    owned(relation, edges.adjacency().csr(), relation.destination()));
              }
            });
    return builder;
  }

  private void rows(Part part, Frame columns, Map<String, Column> splits) {
    columns
        .columns()
        .forEach((name, column) -> builder.column(new ColumnRef(part, name), share(column)));
    splits.forEach((name, ids) -> builder.split(part, name, share(ids)));
  }

  private Column share(Column column) {
    return take(column, layout.rowsIn(shard, column.length()), row -> layout.rowAt(shard, row));
  }

  private Column take(Column column, long count, LongUnaryOperator rowAt) {
    return Columns.take(arena::allocate, arena.lifetime(), column, count, rowAt);
  }

  private ShardBuilder.Owned owned(Relation relation, Compressed all, String neighborType) {
    GroupOffsets offsets = all.offsets();
    IntList owning = new IntList();
    offsets.forEachGroup(
        (node, start, end) -> {
          if (layout.shardOf(node) == shard) {
            owning.add(node);
          }
        });
    long[] nodes = Arrays.stream(owning.array(), 0, owning.size()).asLongStream().toArray();
    long count =
        Arrays.stream(nodes).map(node -> offsets.integer(node + 1) - offsets.integer(node)).sum();
    Column owners = allocate(ElementType.INT32, count);
    Column neighbors = allocate(ElementType.INT32, count);
    Column ids = allocate(ElementType.INT64, count);
    long at = 0;
    for (long node : nodes) {
      for (long entry = offsets.integer(node), end = offsets.integer(node + 1);
          entry < end;
          entry++, at++) {
        owners.rows().putInteger(at, node);
        neighbors.rows().putInteger(at, all.neighbors().integer(entry));
        ids.rows().putInteger(at, all.edgeId(entry));
      }
    }
    Map<String, LongPredicate> splits = new LinkedHashMap<>();
    EdgeSet edges = graph.edgeSet(relation);
    for (String split : edges.splits().keySet()) {
      LongPredicate holds = EdgeFilter.membership(edges, List.of(split), relation);
      splits.put(split, place -> holds.test(ids.rows().integer(place)));
    }
    return new ShardBuilder.Owned(
        owners,
        neighbors,
        ids,
        beside(
            edges.columns(),
            ShardLayout.drawColumns(new Part.Edges(relation).info(layout.graph())),
            ids),
        beside(
            graph.nodes(neighborType),
            ShardLayout.neighborTimes(new Part.Nodes(neighborType).info(layout.graph())),
            neighbors),
        splits);
  }

  private Map<String, Column> beside(Frame frame, List<String> names, Column rows) {
    Map<String, Column> taken = new LinkedHashMap<>();
    names.forEach(
        name -> taken.put(name, take(frame.column(name), rows.length(), rows.rows()::integer)));
    return taken;
  }

  private Column allocate(ElementType element, long count) {
    return new Column(
        ColumnType.of(element),
        Rows.allocate(arena::allocate, count, element.bytes()),
        arena.lifetime(),
        null);
  }
}
