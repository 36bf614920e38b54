package io.graphflux.files.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** A relation's edges in input order, with their columns, before they are sorted. */
public record EdgeTable(Column sources, Column destinations, Map<String, Column> columns) {
  public void addTo(GraphBuilder builder, Relation relation) {
    builder.edges(relation, sources, destinations);
    columns.forEach((name, column) -> builder.edgeColumn(relation, name, column));
  }

  public EdgeTable withoutSelfLoops(Scratch scratch, Consumer<String> notices) {
    Rows kept =
        select(scratch, edge -> sources.rows().integer(edge) != destinations.rows().integer(edge));
    notices.accept("Dropped " + Messages.count(count() - kept.count()) + " self-loops.");
    UnaryOperator<Column> take =
        column ->
            take(
                scratch,
                column.type(),
                kept.count(),
                row -> column.values().row(kept.integer(row)));
    return new EdgeTable(take.apply(sources), take.apply(destinations), mapColumns(take));
  }

  /** Appends, with all its columns, the reverse of each edge whose reverse is not there. */
  public EdgeTable withMissingReverses(Scratch scratch, Consumer<String> notices) {
    if (count() > NodeSet.MOST_NODES) {
      throw new GraphFluxException(
          "--undirected takes at most "
              + Messages.count(NodeSet.MOST_NODES)
              + " edges. List both directions in the input.");
    }
    long[] pairs = new long[(int) count()];
    Arrays.setAll(pairs, edge -> pair(sources, destinations, edge));
    Arrays.sort(pairs);
    Rows lonely =
        select(scratch, edge -> Arrays.binarySearch(pairs, pair(destinations, sources, edge)) < 0);
    notices.accept("Added " + Messages.count(lonely.count()) + " reverse edges.");
    BinaryOperator<Column> append =
        (given, added) ->
            take(
                scratch,
                given.type(),
                count() + lonely.count(),
                row ->
                    row < count()
                        ? given.values().row(row)
                        : added.values().row(lonely.integer(row - count())));
    return new EdgeTable(
        append.apply(sources, destinations),
        append.apply(destinations, sources),
        mapColumns(column -> append.apply(column, column)));
  }

  private long count() {
    return sources.length();
  }

  private static long pair(Column from, Column to, long edge) {
    return from.rows().integer(edge) << Integer.SIZE | to.rows().integer(edge);
  }

  private Rows select(Scratch scratch, LongPredicate wanted) {
    Spill edges = new Spill(scratch);
    LongStream.range(0, count()).filter(wanted).forEach(edges::addLong);
    return edges.finish(Long.BYTES);
  }

  private Map<String, Column> mapColumns(UnaryOperator<Column> change) {
    Map<String, Column> changed = new LinkedHashMap<>(columns);
    changed.replaceAll((name, column) -> change.apply(column));
    return changed;
  }

  private static Column take(
      Scratch scratch, ColumnType type, long count, LongFunction<Region> rowAt) {
    if (type.element() == ElementType.TEXT) {
      return scratch.column(
          type, Texts.build(scratch, count, row -> rowAt.apply(row).toByteArray()));
    }
    Rows rows = Rows.allocate(scratch, count, type.rowBytes());
    for (long row = 0; row < count; row++) {
      rows.chunkOf(row).put(rows.offsetOf(row), rowAt.apply(row), 0, rows.width());
    }
    return scratch.column(type, rows);
  }
}
