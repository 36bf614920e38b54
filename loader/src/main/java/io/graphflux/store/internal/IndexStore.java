package io.graphflux.store.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.TypeInfo;
import io.graphflux.index.Index;
import io.graphflux.index.internal.IndexState;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * An index as a store with no edges, whose node types hold its values, its indptr and its parts.
 */
public final class IndexStore {
  private static final String VALUES = "index";
  private static final String INDPTR = "indptr";
  private static final String PARTS = "parts";
  private static final int PART_FIELDS = 4;

  private IndexStore() {}

  public static Graph toGraph(Index index) {
    GraphBuilder graph = Graph.builder().nodeColumn(VALUES, VALUES, index.toColumn());
    if (index.hasIndptr()) {
      graph.nodeColumn(INDPTR, INDPTR, index.indptr());
    }
    long[] parts =
        index.state().parts().stream()
            .flatMapToLong(
                part ->
                    LongStream.of(
                        part.length(), part.dimSize(), part.sorted() ? 1 : 0, part.wide() ? 1 : 0))
            .toArray();
    return graph.nodeColumn(PARTS, PARTS, Column.of(parts, PART_FIELDS)).build();
  }

  /** Views the graph, which must stay open. */
  public static Index toIndex(Graph graph, Path store) {
    Map<String, TypeInfo> types = graph.info().nodeTypes();
    if (!Set.of(VALUES, INDPTR, PARTS).containsAll(types.keySet())
        || !types.keySet().containsAll(Set.of(VALUES, PARTS))
        || types.entrySet().stream()
            .anyMatch(type -> !type.getValue().columns().containsKey(type.getKey()))) {
      graph.close();
      throw new GraphFluxException(
          "The store " + store + " holds a graph, not an index. Open it with Store.open.");
    }
    IndexState<Column> values = Index.of(graph.nodes(VALUES).column(VALUES)).state();
    Column parts = graph.nodes(PARTS).column(PARTS);
    return new Index(
        new IndexState<>(
            values.values(),
            values.dimSize(),
            values.sorted(),
            types.containsKey(INDPTR) ? graph.nodes(INDPTR).column(INDPTR) : null,
            LongStream.range(0, parts.length())
                .mapToObj(
                    row ->
                        new IndexState.Piece(
                            parts.getLong(row, 0),
                            parts.getLong(row, 1),
                            parts.getLong(row, 2) != 0,
                            parts.getLong(row, 3) != 0))
                .toList()));
  }
}
