package io.graphflux.files.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.CountingSort;
import io.graphflux.graph.internal.Members;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Puts a list's edges graph after graph, and records where each graph's edges start. */
record GraphGrouping(Members list, Scratch scratch) {
  Graph apply(Graph given, Map<Relation, EdgeTable> edited, GraphBuilder builder) {
    Map<Relation, EdgeTable> all = new LinkedHashMap<>();
    given.edgeSets().keySet().forEach(relation -> all.put(relation, EdgeTable.of(given, relation)));
    all.putAll(edited);
    Map<String, Column> ptr = new LinkedHashMap<>(list.ptr());
    Map<String, Column> present = new LinkedHashMap<>(list.present());
    all.forEach(
        (relation, edges) -> {
          Rows graphs = graphOfEachEdge(relation, edges);
          Compressed grouped = CountingSort.compress(graphs, graphs, list.count(), scratch);
          (grouped.edgeIds() == null ? edges : edges.take(scratch, edges.count(), grouped::edgeId))
              .addTo(builder, relation);
          ptr.put(
              relation.toString(),
              scratch.column(ColumnType.of(ElementType.INT64), grouped.offsets().rows()));
          if (!given.edgeSets().containsKey(relation)) {
            Optional.ofNullable(present.get(EdgeEdits.reverseOf(relation).toString()))
                .ifPresent(flags -> present.put(relation.toString(), flags));
          }
        });
    return builder
        .members(new Members(list.columns(), list.labels(), list.splits(), ptr, present))
        .build();
  }

  private Rows graphOfEachEdge(Relation relation, EdgeTable edges) {
    long[] sourceStarts = Messages.named(list.ptr(), relation.source(), "ptr of").toLongArray();
    long[] destinationStarts =
        Messages.named(list.ptr(), relation.destination(), "ptr of").toLongArray();
    Rows graphs = Rows.allocate(scratch, edges.count(), Integer.BYTES);
    int graph = 0;
    for (long edge = 0; edge < edges.count(); edge++) {
      long source = edges.sources().rows().integer(edge);
      long destination = edges.destinations().rows().integer(edge);
      graph = holds(sourceStarts, graph, source) ? graph : find(sourceStarts, source);
      if (!holds(destinationStarts, graph, destination)) {
        throw new IllegalArgumentException(
            "Edge "
                + edge
                + " of "
                + relation
                + " leads from graph "
                + graph
                + " to graph "
                + find(destinationStarts, destination)
                + ", counting from 0. An edge stays in its graph.");
      }
      graphs.putInteger(edge, graph);
    }
    return graphs;
  }

  private static boolean holds(long[] starts, int graph, long node) {
    return starts[graph] <= node && node < starts[graph + 1];
  }

  /**
   * The last graph that starts at or before a node. Empty graphs share their start with the next.
   */
  private static int find(long[] starts, long node) {
    int low = 0;
    for (int high = starts.length - 1; high - low > 1; ) {
      int middle = (low + high) >>> 1;
      if (starts[middle] <= node) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
