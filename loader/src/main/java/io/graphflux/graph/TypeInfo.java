package io.graphflux.graph;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Internal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The count, columns and splits of one node type or relation, or of a list's graphs. Immutable. */
public final class TypeInfo {
  private final long count;
  private final long deleted;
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
    this(count, 0, columns, splits, splitEnds);
  }

  @Internal
  public TypeInfo(
      long count,
      long deleted,
      Map<String, ColumnType> columns,
      Map<String, Long> splits,
      Map<String, SplitEnd> splitEnds) {
    this.count = count;
    this.deleted = deleted;
    this.columns = Collections.unmodifiableMap(new LinkedHashMap<>(columns));
    this.splits = Collections.unmodifiableMap(new LinkedHashMap<>(splits));
    this.splitEnds = Collections.unmodifiableMap(new LinkedHashMap<>(splitEnds));
  }

  /**
   * The number of nodes, edges or graphs. Node ids are below it, so it includes {@link #deleted}.
   */
  public long count() {
    return count;
  }

  /** How many of a live graph's node ids are those of deleted nodes. */
  public long deleted() {
    return deleted;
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
