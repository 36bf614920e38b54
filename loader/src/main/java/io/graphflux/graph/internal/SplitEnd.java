package io.graphflux.graph.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The cutoff of a split that was made by time.
 *
 * @param column the time column that it was made by
 * @param end where its period ends, in that column's unit
 */
public record SplitEnd(String column, long end) {
  /** The key under which a node type or relation has its cutoffs in JSON, if it has any. */
  public static final String KEY = "split_ends";

  /** The cutoffs in the JSON of a node type or relation, by split. */
  public static Map<String, SplitEnd> read(Json part) {
    return part.get(KEY).optional(ends -> ends.map(end -> end.as(SplitEnd.class))).orElse(Map.of());
  }

  /** Adds any cutoffs to the JSON of a node type or relation. */
  public static void write(ObjectNode part, Map<String, SplitEnd> ends) {
    ends.forEach((split, end) -> part.withObjectProperty(KEY).set(split, Json.write(end)));
  }

  /** An unchangeable copy, in the order of the splits. Each cutoff must be of one of them. */
  static Map<String, SplitEnd> of(Map<String, ?> splits, Map<String, SplitEnd> ends) {
    ends.keySet().forEach(split -> Messages.named(splits, split, "split"));
    Map<String, SplitEnd> ordered = new LinkedHashMap<>();
    for (String split : splits.keySet()) {
      SplitEnd end = ends.get(split);
      if (end != null) {
        ordered.put(split, end);
      }
    }
    return Collections.unmodifiableMap(ordered);
  }
}
