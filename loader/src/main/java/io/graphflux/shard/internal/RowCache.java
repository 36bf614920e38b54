package io.graphflux.shard.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.HotRows;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Threads;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.FreeMemory;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Rows;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps the rows of node columns that batches most often fetch from other processes. It counts the
 * hits of the first batches, and then fills its tables in the background. It counts anew only when
 * a batch brings a further column, so a table never changes and is read without a lock.
 */
final class RowCache implements AutoCloseable {
  /** It counts until batches have asked for so many times the bytes that it could hold. */
  private static final int COUNTED_TIMES = 8;

  private final GraphInfo graph;
  private final long budget;
  private final IntPredicate isRemote;
  private final FeatureSource shards;
  private final Set<ColumnRef> columns = new LinkedHashSet<>();
  private volatile Tables tables = Tables.empty();
  private @Nullable HotRows hot;
  private long countedBytes;
  private boolean isFilling;
  private boolean closed;

  /** The tables of one filling. A reader pins their arena. */
  record Tables(Arena arena, Map<ColumnRef, Table> byColumn) {
    static Tables empty() {
      return new Tables(new Arena(), Map.of());
    }
  }

  /** Some rows of a column, in the order of their ids. */
  static final class Table {
    final Rows rows;
    private final long[] present;

    /** For each word of {@link #present}, the rows before it. */
    private final int[] before;

    private Table(BitSet ids, long nodes, Rows rows) {
      this.rows = rows;
      present = Arrays.copyOf(ids.toLongArray(), (int) (nodes / Long.SIZE + 1));
      before = new int[present.length];
      for (int word = 1; word < present.length; word++) {
        before[word] = before[word - 1] + Long.bitCount(present[word - 1]);
      }
    }

    private static long overhead(long nodes) {
      return (nodes / Long.SIZE + 1) * (Long.BYTES + Integer.BYTES);
    }

    /**
     * Writes each node's row, or -1, and gives the nodes that have none. No branch depends on a
     * hit.
     */
    IntList find(RowIds ids, int[] rowAt) {
      IntList missed = new IntList();
      int[] misses = missed.reserve(ids.size());
      int count = 0;
      for (int place = 0; place < rowAt.length; place++) {
        int id = (int) ids.get(place);
        long word = present[id >>> 6];
        int isMissed = (int) (~word >>> id) & 1;
        rowAt[place] = (before[id >>> 6] + Long.bitCount(word & ((1L << id) - 1))) | -isMissed;
        misses[count] = id;
        count += isMissed;
      }
      missed.resize(count);
      return missed;
    }
  }

  /** It holds only nodes whose id {@code isRemote}, and reads those from {@code shards}. */
  RowCache(GraphInfo graph, long budget, IntPredicate isRemote, FeatureSource shards) {
    this.graph = graph;
    // Counting takes a byte of heap for each node, and no stream may fail for the sake of a cache.
    this.budget = graph.nodeCount() <= Runtime.getRuntime().maxMemory() / 4 ? budget : 0;
    this.isRemote = isRemote;
    this.shards = shards;
  }

  /** Runs a read on the tables as they are now. */
  void withTables(Consumer<Map<ColumnRef, Table>> read) {
    Tables now = tables;
    if (!now.arena.lifetime().tryPin()) {
      read.accept(Map.of());
      return;
    }
    try {
      read.accept(now.byColumn);
    } finally {
      now.arena.lifetime().unpin();
    }
  }

  /** Takes note of what one batch has read. */
  synchronized void count(List<FeatureRequest> batch) {
    if (budget == 0 || isFilling || closed) {
      return;
    }
    Set<Part> counted = new HashSet<>();
    for (FeatureRequest request : batch) {
      ColumnRef column = request.wanted().column();
      if (request.size() == 0 || !(column.part() instanceof Part.Nodes)) {
        continue;
      }
      if (columns.add(column) && hot == null) {
        hot = new HotRows(graph);
      }
      if (hot != null) {
        countedBytes += request.target().size();
        if (counted.add(column.part())) {
          hot.count(column.part(), remoteAmong(request.wanted().ids()));
        }
      }
    }
    if (hot != null && countedBytes / COUNTED_TIMES >= Math.min(budget, wholeBytes())) {
      startFilling(hot, List.copyOf(columns));
    }
  }

  private IntList remoteAmong(RowIds ids) {
    return new IntList(
        IntStream.range(0, ids.size())
            .map(place -> (int) ids.get(place))
            .filter(isRemote)
            .toArray());
  }

  private long wholeBytes() {
    return columns.stream()
        .mapToLong(column -> column.part().info(graph).count() * column.type(graph).rowBytes())
        .sum();
  }

  private void startFilling(HotRows counts, List<ColumnRef> wanted) {
    hot = null;
    countedBytes = 0;
    isFilling = true;
    tables.arena.close();
    Arena arena = new Arena();
    arena.lifetime().pin();
    tables = new Tables(arena, Map.of());
    Threads.named("row-cache").newThread(() -> fill(arena, counts, wanted)).start();
  }

  private void fill(Arena arena, HotRows counts, List<ColumnRef> wanted) {
    Map<ColumnRef, Table> filled = new HashMap<>();
    try {
      counts
          .choose(wanted, Math.min(budget, FreeMemory.bytes() / 2), Table::overhead)
          .forEach((column, ids) -> filled.put(column, fetch(column, ids, arena)));
      tables = new Tables(arena, filled);
    } catch (RuntimeException | OutOfMemoryError e) {
      LoggerFactory.getLogger(RowCache.class).debug("The cache stays empty, and counts anew", e);
      arena.close();
    } finally {
      synchronized (this) {
        isFilling = false;
        if (!arena.lifetime().isOpen()) {
          columns.clear();
        }
      }
      arena.lifetime().unpin();
    }
  }

  private Table fetch(ColumnRef column, BitSet chosen, Arena arena) {
    BitSet ids = new BitSet();
    chosen.stream().filter(isRemote).forEach(ids::set);
    PrimitiveIterator.OfInt next = ids.stream().iterator();
    int size = ids.cardinality();
    ColumnType type = column.type(graph);
    Rows rows = Rows.allocate(arena::allocate, size, type.rowBytes());
    for (int first = 0, count; first < size; first += count) {
      arena.lifetime().checkOpen();
      count = rows.runAt(first, Math.min(FeatureRequest.rowsAtOnce(type), size - first));
      int[] some = new int[count];
      Arrays.setAll(some, place -> next.nextInt());
      shards.read(
          new FeatureRequest(
              new ColumnRows(column, new IntList(some), place -> 0),
              type,
              requireNonNull(rows.range(first, count))));
    }
    return new Table(ids, column.part().info(graph).count(), rows);
  }

  @Override
  public synchronized void close() {
    closed = true;
    tables.arena.close();
  }
}
