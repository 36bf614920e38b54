package io.graphflux.graph;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Internal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a graph holds of one node type or relation, or of its member graphs. Immutable. */
public final class TypeInfo {
  private final long count;
  private final Map<String, ColumnType> columns;
  private final Map<String, Long> splits;
  private final Map<String, SplitEnd> splitEnds;

  @Internal
  public TypeInfo(long count, Map<String, ColumnType> columns, Map<String, Long> splits) {
    this(count, columns, splits, Map.of());
  }

  @Internal
  public TypeInfo(
      long count,
      Map<String, ColumnType> columns,
      Map<String, Long> splits,
      Map<String, SplitEnd> splitEnds) {
    this.count = count;
    this.columns = Collections.unmodifiableMap(new LinkedHashMap<>(columns));
    this.splits = Collections.unmodifiableMap(new LinkedHashMap<>(splits));
    this.splitEnds = Collections.unmodifiableMap(new LinkedHashMap<>(splitEnds));
  }

  /** The number of nodes, edges or graphs. */
  public long count() {
    return count;
  }

  public Map<String, ColumnType> columns() {
    return columns;
  }

  /** The size of each split, by name. */
  public Map<String, Long> splits() {
    return splits;
  }

  /** The cutoff of each split that was made by time, by name. */
  @Internal
  public Map<String, SplitEnd> splitEnds() {
    return splitEnds;
  }
}
