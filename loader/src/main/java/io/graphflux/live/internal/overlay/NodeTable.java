package io.graphflux.live.internal.overlay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.internal.log.Section;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A node type in all retained versions, and the lookup from a key to its id. A deleted node keeps
 * its id and its row, and its key may come again as another node.
 */
public final class NodeTable extends Table {
  public final String type;
  public final NodeSet stored;

  /** The place of the column {@code key}, or -1 where ids are the keys. */
  public final int keys;

  private final ErasedNodes erased;
  private final @Nullable AddedKeys addedKeys;

  /** By key, the nodes that were deleted since the floor. No index leads to them for sure. */
  private final Map<String, int[]> deletedByKey = new ConcurrentHashMap<>();

  private volatile int @Nullable [] gone;

  NodeTable(String type, int index, NodeSet stored, TableContext basis, ErasedNodes erased) {
    super(new Part.Nodes(type), index, stored.columns(), stored.splits(), basis);
    this.type = type;
    this.stored = stored;
    this.erased = erased;
    keys = has(Names.KEY) ? placeOf(Names.KEY) : -1;
    addedKeys = keys < 0 ? null : new AddedKeys(columns.get(keys).added);
  }

  /**
   * The id of a key among the first {@code count} nodes, unless it was deleted by a commit; or -1.
   */
  public int find(String key, long count, long commit) {
    int id = latestWith(key, count);
    if (id >= 0 && id < count && !isRemovedBy(id, commit) && !erased.has(this, id)) {
      return id;
    }
    if (!deletedByKey.containsKey(key)) {
      return -1;
    }
    return Arrays.stream(holdersOf(key, count))
        .filter(each -> each < count && !isRemovedBy(each, commit))
        .min()
        .orElse(-1);
  }

  /** Every node of a retained version that has had a key, and is not erased. */
  public int[] holdersOf(String key, long count) {
    int latest = latestWith(key, count);
    return IntStream.concat(
            Arrays.stream(deletedByKey.getOrDefault(key, new int[0])), IntStream.of(latest))
        .filter(id -> id >= 0 && !isGone(id) && !erased.has(this, id))
        .distinct()
        .toArray();
  }

  private int latestWith(String key, long count) {
    if (addedKeys == null) {
      return NodeSet.idOf(key, count);
    }
    int id = stored.find(key);
    int row = id < 0 || removalOf(id) != Long.MAX_VALUE ? addedKeys.find(key) : -1;
    return row < 0 ? id : (int) folded + row;
  }

  public String keyOf(int id) {
    if (keys < 0) {
      return Integer.toString(id);
    }
    ColumnReader reader = new ColumnReader(this, Names.KEY, null, 0, false);
    return reader.type().element() == ElementType.TEXT
        ? new String(reader.bytes(id, ReadPoint.at(0)), UTF_8)
        : Long.toString(reader.firstInteger(id));
  }

  /** As {@link KeyIndex#touch}. */
  public long touch(List<String> wanted) {
    KeyIndex index = stored.keys();
    return index == null || addedKeys == null ? 0 : index.touch(wanted) + addedKeys.touch(wanted);
  }

  /**
   * The ids, in ascending order, that were deleted by the floor. It needs all that is stored
   * applied.
   */
  public int[] gone() {
    int[] known = gone;
    if (known == null) {
      Column deleted = stored.splits().get(Names.DELETED);
      known =
          deleted == null
              ? new int[0]
              : Arrays.stream(deleted.toIntArray())
                  .filter(id -> removalOf(id) == Long.MAX_VALUE)
                  .toArray();
      gone = known;
    }
    return known;
  }

  private boolean isGone(long id) {
    return Arrays.binarySearch(gone(), (int) id) >= 0;
  }

  @Override
  public boolean isRemovedBefore(long id, long moment) {
    return super.isRemovedBefore(id, moment) || isGone(id);
  }

  @Override
  public long rankOf(long id) {
    int[] holes = gone();
    return id - Search.first(0, holes.length, hole -> holes[(int) hole] >= id);
  }

  @Override
  public long idAtRank(long rank) {
    int[] holes = gone();
    return rank + Search.first(0, holes.length, hole -> holes[(int) hole] - hole > rank);
  }

  @Override
  void apply(long commit, Section section, boolean isStored, LiveColumn.Dating dating) {
    super.apply(commit, section, isStored, dating);
    if (addedKeys == null) {
      return;
    }
    // Before the key can lead to a later node.
    for (int i = 0; i < section.removed.size(); i++) {
      int id = (int) section.removed.get(i);
      deletedByKey.merge(
          keyOf(id),
          new int[] {id},
          (known, one) -> IntStream.concat(Arrays.stream(known), Arrays.stream(one)).toArray());
    }
    addedKeys.catchUp(row -> erased.has(this, folded + row));
  }
}
