package io.graphflux.live.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.Checkpoint;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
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
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** Makes a fixed graph of a pinned state. The caller closes it. */
final class Compaction {
  private static final int ROWS_AT_ONCE = 1 << 16;

  private final Version upTo;
  private final long asOf;
  private final boolean forStore;
  private final Arena arena = new Arena();
  private final GraphBuilder builder = new GraphBuilder(arena.lifetime(), arena::allocate);

  private Compaction(Version upTo, long asOf, boolean forStore) {
    this.upTo = upTo;
    this.asOf = asOf;
    this.forStore = forStore;
  }

  /** One version, with its edges numbered anew. */
  static Graph version(State state, Version version) {
    return new Compaction(version, version.commit(), false).build(state);
  }

  /**
   * The graph of a {@link Checkpoint}. It views the state's columns where they have not changed, so
   * the state stays pinned while it is used.
   */
  static Graph checkpoint(State state, Version folded, long floor) {
    return new Compaction(folded, floor, true).build(state);
  }

  private Graph build(State state) {
    try {
      for (Table table : state.tables) {
        if (table instanceof EdgeTable edges) {
          addEdges(edges);
        } else {
          addNodes((NodeTable) table);
        }
      }
      state.graph.lifetime().checkFiles(FileCheck.READ);
      return builder.build();
    } catch (RuntimeException | OutOfMemoryError e) {
      arena.close();
      throw e;
    }
  }

  private void addNodes(NodeTable nodes) {
    long count = upTo.added()[nodes.index];
    builder.nodes(nodes.type, (int) count);
    nodes
        .schema
        .keySet()
        .forEach(
            name -> builder.nodeColumn(nodes.type, name, column(nodes, name, count, id -> id)));
    nodes.stored.splits().forEach((name, ids) -> builder.split(nodes.type, name, ids.toIntArray()));
    builder.splitEnds(nodes.type, nodes.stored.splitEnds());
  }

  private void addEdges(EdgeTable edges) {
    long bound = upTo.added()[edges.index];
    long storedRows = edges.rowOf(bound);
    long rows = storedRows + Math.max(0, bound - edges.folded);
    long count = rows - edges.removedBy(asOf).length;
    Rows ids = count == bound ? null : Rows.allocate(arena::allocate, count, Long.BYTES);
    for (long row = 0, kept = 0; ids != null && row < rows; row++) {
      long id = row < storedRows ? edges.idOf(row) : edges.folded + row - storedRows;
      if (!edges.isRemovedBy(id, asOf)) {
        ids.putInteger(kept++, id);
      }
    }
    LongUnaryOperator idAt = ids == null ? row -> row : ids::integer;
    Relation relation = edges.relation;
    builder.edges(
        relation, ends(edges.ends(true), count, idAt), ends(edges.ends(false), count, idAt));
    edges
        .schema
        .keySet()
        .forEach(name -> builder.edgeColumn(relation, name, column(edges, name, count, idAt)));
    if (ids != null && forStore) {
      builder.edgeColumn(relation, Table.IDS, own(ColumnType.of(ElementType.INT64), ids));
    }
    for (String name : edges.stored.splits().keySet()) {
      LongStream left = Arrays.stream(edges.split(name, asOf));
      builder.split(
          relation,
          name,
          left.map(id -> Search.first(0, count, row -> idAt.applyAsLong(row) >= id)).toArray());
    }
    builder.splitEnds(relation, edges.stored.splitEnds());
  }

  private Column ends(LongUnaryOperator endOf, long count, LongUnaryOperator idAt) {
    Rows ends = Rows.allocate(arena::allocate, count, Integer.BYTES);
    for (long row = 0; row < count; row++) {
      ends.putInteger(row, endOf.applyAsLong(idAt.applyAsLong(row)));
    }
    return own(ColumnType.of(ElementType.INT32), ends);
  }

  private Column column(Table table, String name, long count, LongUnaryOperator idAt) {
    LiveColumn column = table.column(name);
    if (forStore
        && count == table.storedRows
        && upTo.added()[table.index] == table.folded
        && !column.hasUpdatesBy(asOf)) {
      return new Column(
          column.stored.type(),
          column.stored.values(),
          arena.lifetime(),
          column.stored.contentHash());
    }
    ColumnReader reader = new ColumnReader(table, name, null, 0, false);
    ReadPoint point = ReadPoint.after(asOf);
    if (column.type.element() == ElementType.TEXT) {
      return own(
          column.type,
          Texts.build(arena::allocate, count, row -> reader.bytes(idAt.applyAsLong(row), point)));
    }
    Rows rows = Rows.allocate(arena::allocate, count, column.type.rowBytes());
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
    return own(column.type, rows);
  }

  private Column own(ColumnType type, Values values) {
    return new Column(type, values, arena.lifetime(), null);
  }
}
