package io.graphflux.shard.internal;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.EdgeFilter;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Expansion;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.LocalCandidates;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.RowIds;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot of a sharded graph. Counts, types and hashes come from the manifest, and each other
 * call is one round of requests to the shards.
 */
final class ShardSnapshot implements Snapshot {
  /** A split up to this size is fetched once, which spares each batch a round. */
  private static final int LARGEST_KEPT_SPLIT = 1 << 22;

  private static final int ROWS_AT_ONCE = 1 << 20;
  private static final ColumnType INT32 = ColumnType.of(ElementType.INT32);
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  private final ShardLayout layout;
  private final Graph graph;
  private final GraphSnapshot outline;
  private final ShardCalls exchanges;
  private final ShardFeatures features;
  private final Map<ColumnRef, long[]> keptSplits = new ConcurrentHashMap<>();

  ShardSnapshot(HeldShards held, OtherShards others, Lifetime owner) {
    layout = held.layout();
    graph = held.outline();
    outline = new GraphSnapshot(graph);
    exchanges = new ShardCalls(layout.shardCount(), held, others);
    features = new ShardFeatures(layout, exchanges, others.cacheBytes());
    owner.beforeFree(features::close);
  }

  @Override
  public GraphInfo info() {
    return outline.info();
  }

  @Override
  public Lifetime lifetime() {
    return outline.lifetime();
  }

  @Override
  public Neighborhoods open(EdgeView view) {
    ShardNeighborhoods edges = new ShardNeighborhoods(layout, exchanges, view);
    if (layout.localView(view).weight() != null) {
      edges.prepare();
    }
    return edges;
  }

  @Override
  public void draw(List<Expansion> hop) {
    ShardNeighborhoods.drawAll(layout, exchanges, hop);
  }

  /** Each shard preloads what it is first asked for. */
  @Override
  public void expect(List<EdgeView> views, boolean edgeIds, List<ColumnRef> columns) {}

  @Override
  public long structureHash(Part part) {
    return outline.structureHash(part);
  }

  @Override
  public long columnHash(ColumnRef column) {
    return outline.columnHash(column);
  }

  @Override
  public long splitHash(Part part, String split) {
    return outline.splitHash(part, split);
  }

  @Override
  public long[] findSeeds(Part part, String split, long[] seedPositions) {
    if (split.equals(Names.ALL)) {
      return seedPositions;
    }
    long size = Messages.named(part.info(info()).splits(), split, "split");
    if (size > LARGEST_KEPT_SPLIT) {
      return idsAt(part, split, seedPositions);
    }
    long[] all =
        keptSplits.computeIfAbsent(
            new ColumnRef(part, split),
            absent -> idsAt(part, split, LongStream.range(0, size).toArray()));
    return Arrays.stream(seedPositions).map(position -> all[(int) position]).toArray();
  }

  private long[] idsAt(Part part, String split, long[] positions) {
    long[] ids =
        integers(
            new ShardGathering.Source(
                layout.placeOfSplit(part, split),
                part instanceof Part.Nodes ? INT32 : INT64,
                new LongList(positions)));
    long count = part.info(info()).count();
    for (long id : ids) {
      if (id < 0 || id >= count) {
        throw EdgeFilter.damagedSplit(split, part, id, count);
      }
    }
    return ids;
  }

  /** A key does not tell its shard, so all are asked. */
  @Override
  public int[] lookUp(String type, List<String> keys) {
    if (keys.isEmpty() || !graph.nodes(type).columns().containsKey(Names.KEY)) {
      return outline.lookUp(type, keys);
    }
    int[] ids = new int[keys.size()];
    Arrays.fill(ids, -1);
    int count = graph.nodeSet(type).count();
    for (int first = 0; first < ids.length; first += ROWS_AT_ONCE) {
      List<String> some = keys.subList(first, Math.min(ids.length, first + ROWS_AT_ONCE));
      try (ShardCalls.Round round =
          exchanges.askAll(ShardRequests.keys(layout.typeOf(new Part.Nodes(type)), some))) {
        for (int shard = 0; shard < layout.shardCount(); shard++) {
          int[] rows = RowsByShard.read(round, shard, ByteReader::ints);
          RowsByShard.expect(
              rows.length == some.size()
                  && Arrays.stream(rows).max().orElseThrow() < layout.rowsIn(shard, count),
              shard);
          for (int i = 0; i < rows.length; i++) {
            ids[first + i] = rows[i] < 0 ? ids[first + i] : (int) layout.rowAt(shard, rows[i]);
          }
        }
      }
    }
    return ids;
  }

  @Override
  public Candidates nodes(String type, @Nullable String time, boolean hidesUndated) {
    int count = graph.nodeSet(type).count();
    if (time == null) {
      return LocalCandidates.of(null, false, count, id -> id, null);
    }
    ColumnRef column = new ColumnRef(new Part.Nodes(type), time);
    long[] times = new long[count];
    for (long first = 0; first < count; first += ROWS_AT_ONCE) {
      long[] some =
          integers(
              column,
              new LongList(
                  LongStream.range(first, Math.min(count, first + ROWS_AT_ONCE)).toArray()));
      System.arraycopy(some, 0, times, (int) first, some.length);
    }
    return LocalCandidates.of(id -> times[(int) id], hidesUndated, count, id -> id, null);
  }

  @Override
  public Ends ends(Relation relation, long[] edgeIds) {
    RowIds rows = new LongList(edgeIds);
    List<ShardGathering.Source> ends =
        Stream.of(ShardLayout.SOURCE, ShardLayout.DESTINATION)
            .map(end -> new ShardGathering.Source(layout.placeOfEnd(relation, end), INT32, rows))
            .toList();
    try (ShardGathering both = new ShardGathering(layout, exchanges, ends)) {
      return new Ends(
          nodeIds(both.integers(0), edgeIds, relation.source()),
          nodeIds(both.integers(1), edgeIds, relation.destination()));
    }
  }

  private int[] nodeIds(long[] ends, long[] edgeIds, String type) {
    int count = graph.nodeSet(type).count();
    int[] ids = new int[ends.length];
    for (int i = 0; i < ids.length; i++) {
      RowsByShard.expect(ends[i] >= 0 && ends[i] < count, layout.shardOf(edgeIds[i]));
      ids[i] = (int) ends[i];
    }
    return ids;
  }

  /** As in any single graph, which is a list of one. */
  @Override
  public int[] nodeRanges(String type, long[] graphs) {
    return outline.nodeRanges(type, graphs);
  }

  @Override
  public long[] integers(ColumnRef column, RowIds rows) {
    return integers(sourceOf(column, rows));
  }

  private long[] integers(ShardGathering.Source source) {
    try (ShardGathering one = new ShardGathering(layout, exchanges, List.of(source))) {
      return one.integers(0);
    }
  }

  @Override
  public long countBetween(ColumnRef column, long least, long most) {
    try (ShardCalls.Round round =
        exchanges.askAll(ShardRequests.count(layout.placeOf(column), least, most))) {
      return IntStream.range(0, layout.shardCount())
          .mapToLong(shard -> RowsByShard.read(round, shard, ByteReader::getLong))
          .sum();
    }
  }

  @Override
  public void read(FeatureRequest request) {
    features.read(request);
  }

  @Override
  public void readAll(List<FeatureRequest> requests) {
    features.readAll(requests);
  }

  @Override
  public Content text(ColumnRows rows) {
    try (ShardGathering one =
        new ShardGathering(layout, exchanges, List.of(sourceOf(rows.column(), rows.ids())))) {
      return Content.copyOf(one.texts(0));
    }
  }

  private ShardGathering.Source sourceOf(ColumnRef column, RowIds rows) {
    return new ShardGathering.Source(layout.placeOf(column), column.type(info()), rows);
  }
}
