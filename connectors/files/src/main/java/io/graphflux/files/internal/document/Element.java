package io.graphflux.files.internal.document;

import java.util.List;
import java.util.Map;

/**
 * A node or an edge as its file lists it.
 *
 * @param ids a node's id, or an edge's source and target
 */
record Element(int line, List<String> ids, Direction direction, Map<String, Value> values) {
  enum Direction {
    OF_GRAPH,
    DIRECTED,
    UNDIRECTED
  }

  /** An attribute's text, which is empty if it is missing. */
  String text(String attribute) {
    Value value = values.get(attribute);
    return value == null ? "" : value.text();
  }
}
