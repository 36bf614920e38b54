package io.graphflux.live.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.draw.internal.Part;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** A node type through all retained versions, and the way from a key to its id. */
final class NodeTable extends Table {
  private static final Pattern ID = Pattern.compile("0|[1-9][0-9]{0,9}");

  final String type;
  final NodeSet stored;

  /** The place of the column {@code key}, or -1 where ids are the keys. */
  final int keys;

  private final Map<String, Integer> addedKeys = new ConcurrentHashMap<>();

  NodeTable(String type, int index, NodeSet stored) {
    super(new Part.Nodes(type), index, stored.columns(), stored.count());
    this.type = type;
    this.stored = stored;
    keys = schema.containsKey(Names.KEY) ? placeOf(Names.KEY) : -1;
  }

  /** The id of a key among the first {@code count} nodes, or -1. */
  int find(String key, long count) {
    long id;
    if (keys < 0) {
      id = ID.matcher(key).matches() ? Long.parseLong(key) : -1;
    } else {
      id = stored.find(key);
      id = id >= 0 ? id : addedKeys.getOrDefault(key, -1);
    }
    return id < count ? (int) id : -1;
  }

  @Override
  void apply(long commit, Section section, boolean isStored) {
    if (!isStored && keys >= 0) {
      int first = (int) folded + columns.get(keys).added.count();
      for (int row = 0; row < section.added; row++) {
        addedKeys.put(keyAt(section.columns.get(keys), row), first + row);
      }
    }
    super.apply(commit, section, isStored);
  }

  private static String keyAt(GrowingRows keys, int row) {
    return keys.type().element() == ElementType.TEXT
        ? new String(keys.bytes(row), UTF_8)
        : Long.toString(keys.integer(row));
  }
}
