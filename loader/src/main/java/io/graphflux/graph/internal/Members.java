package io.graphflux.graph.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The boundaries of the graphs in a {@code GraphList}, and their graph-level data. A list is stored
 * as one graph whose nodes and edges lie graph after graph. Maps by type are keyed by a node type's
 * name, or by a relation as text.
 *
 * @param columns a row for each graph
 * @param labels named tensors of any length
 * @param splits int32 positions in the list
 * @param ptr by type, int64: graph g has the ids from {@code ptr[g]} up to {@code ptr[g + 1]}
 * @param present by type, bool: which graphs have the type at all; no entry where all do
 */
public record Members(
    Frame columns,
    Map<String, Column> labels,
    Map<String, Column> splits,
    Map<String, Column> ptr,
    Map<String, Column> present) {
  public Members {
    labels = Collections.unmodifiableMap(new LinkedHashMap<>(labels));
    splits = Collections.unmodifiableMap(new LinkedHashMap<>(splits));
    ptr = Collections.unmodifiableMap(new LinkedHashMap<>(ptr));
    present = Collections.unmodifiableMap(new LinkedHashMap<>(present));
  }

  public int count() {
    return (int) columns.length();
  }

  /** Each group of columns, by its key in a store's manifest. */
  public Map<String, Map<String, Column>> groups() {
    return new TreeMap<>(
        Map.of(
            "columns",
            columns.columns(),
            "labels",
            labels,
            "splits",
            splits,
            "ptr",
            ptr,
            "present",
            present));
  }

  /** The first id of a type in a graph; for the graph after the last, the type's count. */
  public long start(Object type, int graph) {
    return Messages.named(ptr, type.toString(), "ptr of").getLong(graph);
  }

  public boolean has(Object type, int graph) {
    Column flags = present.get(type.toString());
    return flags == null || flags.getLong(graph) != 0;
  }

  /**
   * Checks that the graphs tile all nodes and edges.
   *
   * @throws IllegalArgumentException if they do not
   */
  public void check(Map<String, NodeSet> nodes, Map<Relation, EdgeSet> edges) {
    if (count() < 1) {
      throw new IllegalArgumentException("A list has at least one graph.");
    }
    nodes.forEach((type, set) -> checkPtr(type, set.count()));
    edges.forEach((relation, set) -> checkPtr(relation, set.columns().length()));
    splits.forEach(
        (name, graphs) -> {
          Names.checkSplit(name);
          if (Arrays.stream(graphs.toLongArray())
              .anyMatch(graph -> graph < 0 || graph >= count())) {
            throw new IllegalArgumentException(
                "Split "
                    + Messages.quote(name)
                    + " has a graph that is not one of 0 to "
                    + (count() - 1)
                    + ".");
          }
        });
  }

  public static GraphFluxException damaged(long graph) {
    return new GraphFluxException(
        "Graph "
            + graph
            + " of the list is damaged: it reaches outside its own nodes and edges. Import the list"
            + " again.");
  }

  private void checkPtr(Object type, long total) {
    long[] starts = Messages.named(ptr, type.toString(), "ptr of").toLongArray();
    if (starts.length != count() + 1L
        || starts[0] != 0
        || starts[count()] != total
        || IntStream.range(0, count()).anyMatch(graph -> starts[graph] > starts[graph + 1])) {
      throw new IllegalArgumentException(
          "The graphs' ranges of " + type + " do not rise from 0 to " + total + ".");
    }
  }
}
