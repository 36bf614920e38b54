package io.graphflux.live.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.ErasedNodes;
import io.graphflux.live.internal.overlay.LiveColumn;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges a pinned {@link State}'s stored and heap rows into a fixed graph, which the caller closes.
 */
final class Compaction {
  private static final int ROWS_AT_ONCE = 1 << 16;

  private final State state;
  private final Version upTo;
  private final long asOf;
  private final boolean forStore;

  /** Null unless the stored rows may still have the values of erased nodes. */
  private final @Nullable ErasedNodes erased;

  /** By node table, from an id to its row. */
  private final Map<Integer, LongUnaryOperator> nodeRows = new HashMap<>();

  private final Arena arena = new Arena();
  private final GraphBuilder builder = new GraphBuilder(arena.lifetime(), arena::allocate);

  private Compaction(
      State state, Version upTo, long asOf, boolean forStore, @Nullable ErasedNodes erased) {
    this.state = state;
    this.upTo = upTo;
    this.asOf = asOf;
    this.forStore = forStore;
    this.erased = erased;
  }

  /** One version, with its nodes and edges numbered anew. */
  static Graph version(State state, Version version) {
    for (Erasure.Node node : state.erased.in(version.commit())) {
      if (node.id() < version.added(node.part())) {
        throw ErasedException.holding(
            "A copy of version " + version.commit(),
            state.tables.get(node.part()).part.toString(),
            node.id());
      }
    }
    return new Compaction(state, version, version.commit(), false, null).build();
  }

  /**
   * The graph of a {@link Checkpoint}. It views the state's columns where they have not changed, so
   * the state stays pinned while it is used. A deleted node keeps its row.
   */
  static Graph checkpoint(State state, Version folded, long floor, @Nullable ErasedNodes erased) {
    return new Compaction(state, folded, floor, true, erased).build();
  }

  private Graph build() {
    try {
      for (Table table : state.tablesAt(upTo.commit())) {
        if (table instanceof EdgeTable edges) {
          addEdges(edges);
        } else {
          addNodes((NodeTable) table);
        }
      }
      state.graph().lifetime().checkFiles(FileCheck.READ);
      return builder.build();
    } catch (RuntimeException | OutOfMemoryError e) {
      arena.close();
      throw e;
    }
  }

  private void addNodes(NodeTable nodes) {
    long bound = upTo.added(nodes.index);
    int[] deleted =
        IntStream.concat(
                Arrays.stream(nodes.gone()),
                Arrays.stream(nodes.removedBy(upTo.commit())).mapToInt(Math::toIntExact))
            .sorted()
            .toArray();
    int[] holes = forStore ? new int[0] : deleted;
    long count = bound - holes.length;
    LongUnaryOperator idAt =
        row -> row + Search.first(0, holes.length, hole -> holes[(int) hole] - hole > row);
    LongUnaryOperator rowOf =
        id -> id - Search.first(0, holes.length, hole -> holes[(int) hole] >= id);
    nodeRows.put(nodes.index, rowOf);
    builder.nodes(nodes.type, (int) count);
    if (nodes.keys < 0 && holes.length > 0) {
      builder.nodeColumn(
          nodes.type, Names.KEY, Column.of(LongStream.range(0, count).map(idAt).toArray()));
    }
    for (String name : nodes.schemaAt(upTo.commit()).keySet()) {
      builder.nodeColumn(nodes.type, name, column(nodes, name, count, idAt));
    }
    for (String name : nodes.storedSplits.keySet()) {
      builder.split(
          nodes.type,
          name,
          Arrays.stream(nodes.split(name, asOf)).map(rowOf).mapToInt(Math::toIntExact).toArray());
    }
    if (forStore && deleted.length > 0) {
      builder.split(nodes.type, Names.DELETED, deleted);
    }
    builder.splitEnds(nodes.type, nodes.stored.splitEnds());
  }

  private void addEdges(EdgeTable edges) {
    long bound = upTo.added(edges.index);
    long rows = edges.rankOf(bound);
    long count = rows - edges.removedBy(asOf).length;
    Rows ids = count == bound ? null : Rows.allocate(arena::allocate, count, Long.BYTES);
    for (long row = 0, kept = 0; ids != null && row < rows; row++) {
      long id = edges.idAtRank(row);
      if (!edges.isRemovedBy(id, asOf)) {
        ids.putInteger(kept++, id);
      }
    }
    LongUnaryOperator idAt = ids == null ? row -> row : ids::integer;
    Relation relation = edges.relation;
    builder.edges(
        relation,
        ends(edges.ends(true), edges.sourceIndex, count, idAt),
        ends(edges.ends(false), edges.destinationIndex, count, idAt));
    for (String name : edges.schemaAt(upTo.commit()).keySet()) {
      builder.edgeColumn(relation, name, column(edges, name, count, idAt));
    }
    if (ids != null && forStore) {
      builder.edgeColumn(relation, Table.IDS, own(ColumnType.of(ElementType.INT64), ids));
    }
    for (String name : edges.storedSplits.keySet()) {
      LongStream left = Arrays.stream(edges.split(name, asOf));
      builder.split(
          relation,
          name,
          left.map(id -> Search.first(0, count, row -> idAt.applyAsLong(row) >= id)).toArray());
    }
    builder.splitEnds(relation, edges.stored.splitEnds());
  }

  private Column ends(LongUnaryOperator endOf, int nodeTable, long count, LongUnaryOperator idAt) {
    LongUnaryOperator rowOf = requireNonNull(nodeRows.get(nodeTable));
    Rows ends = Rows.allocate(arena::allocate, count, Integer.BYTES);
    for (long row = 0; row < count; row++) {
      ends.putInteger(row, rowOf.applyAsLong(endOf.applyAsLong(idAt.applyAsLong(row))));
    }
    return own(ColumnType.of(ElementType.INT32), ends);
  }

  private Column column(Table table, String name, long count, LongUnaryOperator idAt) {
    LiveColumn column = table.column(name);
    ColumnType type = column.typeAt(upTo.commit());
    LongPredicate isBlank = blanks(table, name);
    if (forStore
        && isBlank == null
        && count == table.storedRows
        && upTo.added(table.index) == table.folded
        && !column.hasUpdatesBy(asOf)) {
      return new Column(
          column.stored.type().withClasses(type.classes()),
          column.stored.values(),
          arena.lifetime(),
          column.stored.contentHash());
    }
    ColumnReader reader = new ColumnReader(table, name, null, 0, false);
    ReadPoint point = ReadPoint.after(asOf);
    if (type.element() == ElementType.TEXT) {
      return own(
          type,
          Texts.build(
              arena::allocate,
              count,
              row -> {
                long id = idAt.applyAsLong(row);
                return isBlank != null && isBlank.test(id)
                    ? column.missing
                    : reader.bytes(id, point);
              }));
    }
    Rows rows = Rows.allocate(arena::allocate, count, type.rowBytes());
    long first = 0;
    for (int chunk = 0; chunk < rows.chunkCount(); chunk++) {
      for (long end = first + rows.rowsInChunk(chunk), run; first < end; first += run) {
        run = Math.min(ROWS_AT_ONCE, end - first);
        LongList ids = new LongList(LongStream.range(first, first + run).map(idAt).toArray());
        reader.gather(
            ids,
            row -> point,
            List.of(rows.chunk(chunk).slice(rows.offsetOf(first), run * rows.width())));
      }
    }
    for (long row = 0; isBlank != null && row < count; row++) {
      if (isBlank.test(idAt.applyAsLong(row))) {
        rows.chunkOf(row).put(rows.offsetOf(row), column.missing);
      }
    }
    return own(type, rows);
  }

  /**
   * The ids that lose a column's value now, if any may: of erased nodes, and those that no version
   * has.
   */
  private @Nullable LongPredicate blanks(Table table, String column) {
    boolean dropsNodes = forStore && table instanceof NodeTable && table.hasRemovalsBy(asOf);
    LongPredicate isDropped = id -> dropsNodes && table.isRemovedBy(id, asOf);
    if (erased == null || !ErasedNodes.takes(erased.all(), column)) {
      return dropsNodes ? isDropped : null;
    }
    LongFunction<List<Erasure.Node>> behind = erased.behind(table);
    return isDropped.or(id -> ErasedNodes.takes(behind.apply(id), column));
  }

  private Column own(ColumnType type, Values values) {
    return new Column(type, values, arena.lifetime(), null);
  }
}
