package io.graphflux.shard.internal;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.memory.internal.RowCopy;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a sharded graph's columns, for a worker or a trainer. A batch's rows take one round
 * of requests, less those that its cache of hot rows has.
 */
public final class ShardFeatures implements FeatureSource, AutoCloseable {
  private final ShardLayout layout;
  private final ShardCalls exchanges;
  private final RowCache cache;

  /** For a process that holds no shard. */
  public ShardFeatures(GraphInfo graph, int shardCount, OtherShards others) {
    this(
        new ShardLayout(graph, shardCount, false),
        new ShardCalls(shardCount, null, others),
        others.cacheBytes());
  }

  ShardFeatures(ShardLayout layout, ShardCalls exchanges, long cacheBytes) {
    this.layout = layout;
    this.exchanges = exchanges;
    boolean[] isRemote = new boolean[layout.shardCount()];
    boolean any = false;
    for (int shard = 0; shard < isRemote.length; shard++) {
      isRemote[shard] = !exchanges.holds(shard);
      any |= isRemote[shard];
    }
    cache =
        new RowCache(
            layout.graph(), any ? cacheBytes : 0, id -> isRemote[layout.shardOf(id)], this);
  }

  /** Rows by id, as in a pass over a column, say nothing about which are hot. */
  @Override
  public void read(FeatureRequest request) {
    cache.withTables(tables -> read(List.of(request), tables));
  }

  @Override
  public void readAll(List<FeatureRequest> batch) {
    cache.withTables(tables -> read(batch, tables));
    cache.count(batch);
  }

  private void read(List<FeatureRequest> requests, Map<ColumnRef, RowCache.Table> tables) {
    List<Lookup> lookups =
        requests.stream()
            .map(request -> new Lookup(request, tables.get(request.wanted().column())))
            .toList();
    try (ShardGathering all =
        new ShardGathering(layout, exchanges, lookups.stream().map(Lookup::misses).toList())) {
      for (int i = 0; i < lookups.size(); i++) {
        lookups.get(i).write(all.fetched(i));
      }
    }
  }

  /** One request, divided into the rows that a table has and those that must be fetched. */
  private final class Lookup {
    private final FeatureRequest request;
    private final RowCache.@Nullable Table table;
    private final RowIds missed;

    /** By place, the row in the table or -1; and in the end, the row in whichever part has it. */
    private final int[] rows;

    Lookup(FeatureRequest request, RowCache.@Nullable Table table) {
      this.request = request;
      this.table = table;
      RowIds ids = request.wanted().ids();
      rows = new int[ids.size()];
      if (table == null) {
        Arrays.fill(rows, -1);
        missed = ids;
      } else {
        missed = table.find(ids, rows);
      }
    }

    ShardGathering.Source misses() {
      return new ShardGathering.Source(
          layout.placeOf(request.wanted().column()), request.rowType(), missed);
    }

    /** The parts are the shards' answers, and last the table. */
    void write(ShardGathering.Piece fetched) {
      int shardCount = layout.shardCount();
      Rows none = Rows.of(request.target().slice(0, 0), 0, request.rowType().rowBytes());
      Rows[] parts = new Rows[shardCount + 1];
      Arrays.setAll(
          parts,
          part ->
              part < shardCount && fetched.byShard()[part] instanceof Rows answer ? answer : none);
      parts[shardCount] = table == null ? none : table.rows;
      int[] partAt = new int[rows.length];
      int[] next = new int[shardCount];
      int[] shards = fetched.dealt().shards;
      for (int place = 0, miss = 0; place < rows.length; place++) {
        if (rows[place] < 0) {
          partAt[place] = shards[miss++];
          rows[place] = next[partAt[place]]++;
        } else {
          partAt[place] = shardCount;
        }
      }
      RowCopy.interleave(parts, partAt, rows, request.target());
    }
  }

  @Override
  public void close() {
    cache.close();
    exchanges.close();
  }
}
