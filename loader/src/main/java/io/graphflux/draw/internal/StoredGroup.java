package io.graphflux.draw.internal;

import org.jspecify.annotations.Nullable;

/**
 * One node's adjacency list among the stored edges, which never changes and so can be indexed. In
 * the {@link Entries} that gave it, the entries from {@code first} up to {@code last} are the start
 * of this list, and any further ones are not.
 *
 * @param start the group's first entry in {@code edges}
 */
public record StoredGroup(VisibleEdges edges, long start, int size, long first, long last) {
  /** The stored group behind a range of one owner's entries, if an index of it could pay. */
  static @Nullable StoredGroup behind(Entries entries, long start, long end) {
    if (end - start < HubIndexes.FEWEST_ENTRIES) {
      return null;
    }
    StoredGroup group = entries.storedGroup(start);
    return group != null && group.last - start >= HubIndexes.FEWEST_ENTRIES ? group : null;
  }

  /** The same group, where only its first {@code count} edges are entries, from this one on. */
  public StoredGroup startingAt(long entry, long count) {
    return new StoredGroup(edges, start, size, entry, entry + count);
  }
}
