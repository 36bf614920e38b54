package io.graphflux.files.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.Rows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** A relation's edges in edge-id order, with their columns and splits. */
public record EdgeTable(
    Column sources, Column destinations, Map<String, Column> columns, Map<String, Column> splits) {
  public EdgeTable(Column sources, Column destinations, Map<String, Column> columns) {
    this(sources, destinations, columns, Map.of());
  }

  static EdgeTable of(Graph graph, Relation relation) {
    return new EdgeTable(
        graph.sources(relation),
        graph.destinations(relation),
        graph.edges(relation).columns(),
        graph.edgeSet(relation).splits());
  }

  public long count() {
    return sources.length();
  }

  public void addTo(GraphBuilder builder, Relation relation) {
    builder.edges(relation, sources, destinations).splits(relation, splits);
    columns.forEach((name, column) -> builder.edgeColumn(relation, name, column));
  }

  EdgeTable reversed() {
    return new EdgeTable(/* sources= */ destinations, /* destinations= */ sources, columns, splits);
  }

  /** A table whose edge i is edge {@code edgeAt(i)} of this one. */
  public EdgeTable take(Scratch scratch, long count, LongUnaryOperator edgeAt) {
    UnaryOperator<Column> take =
        column -> Columns.take(scratch, scratch.lifetime(), column, count, edgeAt);
    return new EdgeTable(
        take.apply(sources),
        take.apply(destinations),
        mapColumns(take),
        splitsAt(scratch, count, edgeAt));
  }

  /**
   * These edges, and after them the reverse of each of the listed ones, with its columns and
   * splits.
   */
  EdgeTable withReverses(Scratch scratch, Rows edges) {
    BinaryOperator<Column> append =
        (given, added) ->
            Columns.concatAndTake(
                scratch,
                scratch.lifetime(),
                given.type(),
                List.of(given, added),
                count() + edges.count(),
                row -> row < count() ? row : count() + edges.integer(row - count()));
    return new EdgeTable(
        append.apply(sources, destinations),
        append.apply(destinations, sources),
        mapColumns(column -> append.apply(column, column)),
        splitsAt(
            scratch,
            count() + edges.count(),
            row -> row < count() ? row : edges.integer(row - count())));
  }

  /** The ids of the edges that pass a test. */
  Rows select(Scratch scratch, LongPredicate wanted) {
    return select(scratch, count(), wanted);
  }

  private static Rows select(Scratch scratch, long count, LongPredicate wanted) {
    Spill edges = new Spill(scratch);
    LongStream.range(0, count).filter(wanted).forEach(edges::addLong);
    return edges.finish(Long.BYTES);
  }

  /** The splits of a table whose edge i belongs where edge {@code edgeAt(i)} of this one does. */
  private Map<String, Column> splitsAt(Scratch scratch, long count, LongUnaryOperator edgeAt) {
    Map<String, Column> moved = new LinkedHashMap<>(splits);
    moved.replaceAll(
        (name, ids) -> {
          Rows isMember = Rows.allocate(scratch, count(), Integer.BYTES);
          LongStream.range(0, ids.length())
              .forEach(i -> isMember.putInteger(ids.rows().integer(i), 1));
          return scratch.column(
              ids.type(),
              select(scratch, count, edge -> isMember.integer(edgeAt.applyAsLong(edge)) != 0));
        });
    return moved;
  }

  private Map<String, Column> mapColumns(UnaryOperator<Column> change) {
    Map<String, Column> changed = new LinkedHashMap<>(columns);
    changed.replaceAll((name, column) -> change.apply(column));
    return changed;
  }
}
