package io.graphflux.live.internal.overlay;

import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.internal.log.Section;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node type through all retained versions, and the way from a key to its id. */
public final class NodeTable extends Table {

  public final String type;
  public final NodeSet stored;

  /** The place of the column {@code key}, or -1 where ids are the keys. */
  public final int keys;

  private final @Nullable AddedKeys addedKeys;

  NodeTable(String type, int index, NodeSet stored, Checkpoint checkpoint) {
    super(new Part.Nodes(type), index, stored.columns(), checkpoint);
    this.type = type;
    this.stored = stored;
    keys = schema.containsKey(Names.KEY) ? placeOf(Names.KEY) : -1;
    addedKeys = keys < 0 ? null : new AddedKeys(columns.get(keys).added);
  }

  /** The id of a key among the first {@code count} nodes, or -1. */
  public int find(String key, long count) {
    if (addedKeys == null) {
      return NodeSet.idOf(key, count);
    }
    long id = stored.find(key);
    int row = id < 0 ? addedKeys.find(key) : -1;
    id = row < 0 ? id : folded + row;
    return id < count ? (int) id : -1;
  }

  /** As {@link KeyIndex#touch}. */
  public long touch(List<String> wanted) {
    KeyIndex index = stored.keys();
    return index == null || addedKeys == null ? 0 : index.touch(wanted) + addedKeys.touch(wanted);
  }

  @Override
  void apply(long commit, Section section, boolean isStored, LiveColumn.Dating dating) {
    super.apply(commit, section, isStored, dating);
    if (addedKeys != null) {
      addedKeys.catchUp();
    }
  }
}
