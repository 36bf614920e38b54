package io.graphflux.live.internal.overlay;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.util.List;

/** Gives a stored graph the types and columns that a later commit adds, with missing values. */
final class Widening {
  private Widening() {}

  /** The result views the graph, and memory of the space. */
  static Graph of(Graph graph, List<Addition> additions, Space space) {
    GraphBuilder builder = graph.toBuilder();
    for (Addition addition : additions) {
      Part part = addition.toPart();
      String name = addition.column();
      if (name == null && part instanceof Part.Edges edges) {
        builder.edges(edges.relation(), new int[0], new int[0]);
      } else if (name == null) {
        builder.nodes(addition.part(), 0);
      } else {
        long rows = Part.all(graph.info()).contains(part) ? part.info(graph.info()).count() : 0;
        ColumnType type = addition.toType();
        Column column = new Column(type, missing(type, rows, space), graph.lifetime(), null);
        if (part instanceof Part.Edges edges) {
          builder.edgeColumn(edges.relation(), name, column);
        } else {
          builder.nodeColumn(addition.part(), name, column);
        }
      }
    }
    return builder.build();
  }

  private static Values missing(ColumnType type, long count, Space space) {
    byte[] row = CellCodec.missingOf(type);
    if (type.element() == ElementType.TEXT) {
      return Texts.build(space, count, each -> row);
    }
    Rows rows = Rows.allocate(space, count, row.length);
    for (long each = 0; each < count; each++) {
      rows.chunkOf(each).put(rows.offsetOf(each), row);
    }
    return rows;
  }
}
