package io.graphflux.live.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One column through all retained versions: its stored rows, those added since, and updates. */
final class LiveColumn {
  final String name;
  final ColumnType type;
  final Column stored;
  final GrowingRows added;
  final GrowingRows updated;

  private final Map<Long, Update> updates = new ConcurrentHashMap<>();
  private volatile long firstUpdate = Long.MAX_VALUE;

  private record Update(long commit, int row, @Nullable Update earlier) {}

  LiveColumn(String name, Column stored) {
    this.name = name;
    this.stored = stored;
    // What an index knows of its values need not hold for those to come.
    type = stored.type().asIndex(-1, false);
    added = new GrowingRows(type);
    updated = new GrowingRows(type);
  }

  void update(long commit, Section.Updates changes) {
    int first = updated.count();
    updated.addAll(changes.rows());
    for (int i = 0; i < changes.ids().size(); i++) {
      long id = changes.ids().get(i);
      updates.put(id, new Update(commit, first + i, updates.get(id)));
    }
    if (changes.ids().size() > 0 && firstUpdate > commit) {
      firstUpdate = commit;
    }
  }

  boolean hasUpdatesBy(long commit) {
    return firstUpdate <= commit;
  }

  /** The row of {@link #updated} that holds at a commit, or -1. */
  int updateOf(long id, long commit) {
    Update update = firstUpdate <= commit ? updates.get(id) : null;
    while (update != null && update.commit > commit) {
      update = update.earlier;
    }
    return update == null ? -1 : update.row;
  }
}
