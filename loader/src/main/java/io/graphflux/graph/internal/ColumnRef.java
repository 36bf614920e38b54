package io.graphflux.graph.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;

/** A column of a graph, by name. */
public record ColumnRef(Part part, String name) {
  public ColumnType type(GraphInfo graph) {
    return Messages.named(part.info(graph).columns(), name, "column");
  }
}
