package io.graphflux.graph.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.internal.Messages;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The nodes of one type: their columns, their splits, and the way from a key to an id. */
public record NodeSet(
    Frame columns,
    Map<String, Column> splits,
    Map<String, SplitEnd> splitEnds,
    @Nullable KeyIndex keys) {
  /** The longest array that a JVM is sure to give. */
  public static final int MOST_NODES = Integer.MAX_VALUE - 8;

  private static final Pattern ID = Pattern.compile("0|[1-9][0-9]{0,9}");

  public NodeSet {
    splits = Collections.unmodifiableMap(new LinkedHashMap<>(splits));
    splitEnds = SplitEnd.of(splits, splitEnds);
  }

  public NodeSet(Frame columns, Map<String, Column> splits, @Nullable KeyIndex keys) {
    this(columns, splits, Map.of(), keys);
  }

  public int count() {
    return (int) columns.length();
  }

  /** The id of a key, or -1. */
  public int find(String key) {
    if (keys != null) {
      return keys.find(key);
    }
    if (columns.columns().containsKey(Names.KEY)) {
      throw new IllegalArgumentException(
          "In a list of graphs a key does not name one node. Give node ids.");
    }
    return idOf(key, count());
  }

  /** Where keys are ids: the one that a key spells, if it is below {@code count}, or else -1. */
  public static int idOf(String key, long count) {
    return ID.matcher(key).matches() && Long.parseLong(key) < count ? Integer.parseInt(key) : -1;
  }

  /** The end of a sentence about an id that no node has. */
  public static String outOfRange(long id, String type, long count) {
    return "node id "
        + id
        + ", but "
        + (count == 0
            ? "type " + Messages.quote(type) + " has no nodes."
            : "the ids of type " + Messages.quote(type) + " run from 0 to " + (count - 1) + ".");
  }
}
