package io.graphflux.graph.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The edges of one relation: their columns, by edge id, and what they connect.
 *
 * @param splits int64 edge ids
 */
public record EdgeSet(
    Frame columns,
    Adjacency adjacency,
    Map<String, Column> splits,
    Map<String, SplitEnd> splitEnds) {
  public EdgeSet {
    splits = Collections.unmodifiableMap(new LinkedHashMap<>(splits));
    splitEnds = SplitEnd.of(splits, splitEnds);
  }

  public EdgeSet(Frame columns, Adjacency adjacency, Map<String, Column> splits) {
    this(columns, adjacency, splits, Map.of());
  }

  public EdgeSet(Frame columns, Adjacency adjacency) {
    this(columns, adjacency, Map.of());
  }
}
