package io.graphflux.draw.internal;

import io.graphflux.graph.Relation;

/** A column of a graph, by name. */
public sealed interface ColumnRef {
  /** A column whose rows are nodes. */
  record OfNodes(String type, String name) implements ColumnRef {}

  /** A column whose rows are edges. */
  record OfEdges(Relation relation, String name) implements ColumnRef {}
}
