package io.graphflux.live.internal.overlay;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.VersionGoneException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** One column through all retained versions: its stored rows, those added since, and updates. */
public final class LiveColumn {
  public final String name;
  public final ColumnType type;
  public final Column stored;
  final GrowingRows added;
  final GrowingRows updated;

  /**
   * By clock, the latest time of the updates that compaction has written over earlier values. Null
   * if it has written none.
   */
  final long @Nullable [] overwritten;

  private final Map<Long, Update> updates = new ConcurrentHashMap<>();
  private volatile long firstUpdate = Long.MAX_VALUE;

  /** For each commit with updates, the latest times of all up to it. */
  private final NavigableMap<Long, long[]> latestTimes = new ConcurrentSkipListMap<>();

  /** {@code isFirst} marks the first value of a node that came in the same commit. */
  private record Update(
      long moment, long[] times, boolean isFirst, int row, @Nullable Update earlier) {
    boolean isSeenFrom(ReadPoint point) {
      return (moment < point.moment() || (isFirst && point.firstValues())) && point.isAfter(times);
    }
  }

  /** An update's time by each clock. */
  interface Dating {
    long[] timesOf(long id, int step);
  }

  LiveColumn(String name, Column stored, long @Nullable [] overwritten) {
    this.name = name;
    this.stored = stored;
    this.overwritten = overwritten;
    // What an index knows of its values need not hold for those to come.
    type = stored.type().asIndex(-1, false);
    added = new GrowingRows(type);
    updated = new GrowingRows(type);
  }

  void update(long commit, Section.Updates changes, Dating dating) {
    int first = updated.count();
    updated.addAll(changes.rows());
    long[] latest = overwrittenBy(commit).orElse(null);
    for (int i = 0; i < changes.ids().size(); i++) {
      long id = changes.ids().get(i);
      int step = changes.steps().array()[i];
      long[] times = dating.timesOf(id, step);
      updates.put(
          id,
          new Update(
              Moment.of(commit, step), times, changes.firsts().get(i), first + i, updates.get(id)));
      latest = latest == null || Arrays.equals(latest, times) ? times : laterOf(latest, times);
    }
    if (changes.ids().size() > 0) {
      latestTimes.put(commit, requireNonNull(latest));
      firstUpdate = Math.min(firstUpdate, commit);
    }
  }

  /** Of those that are not yet in the stored rows. */
  public boolean hasUpdatesBy(long commit) {
    return firstUpdate <= commit;
  }

  /** The same before and after a compaction. */
  public boolean wasEverUpdatedBy(long commit) {
    return hasUpdatesBy(commit) || overwritten != null;
  }

  /** The row of {@link #updated} that arrived last of those that a read shows, or -1. */
  int updateOf(long id, ReadPoint point) {
    Update update = firstUpdate == Long.MAX_VALUE ? null : updates.get(id);
    while (update != null && !update.isSeenFrom(point)) {
      update = update.earlier;
    }
    return update == null ? -1 : update.row;
  }

  /**
   * The earliest of a row's first time and of its updates that a read shows, if any is not missing.
   */
  long earliest(long id, long first, ReadPoint point) {
    long earliest = first;
    for (Update update = updates.get(id); update != null; update = update.earlier) {
      long time = updated.integer(update.row);
      if (update.isSeenFrom(point) && !EdgeView.isMissing(time)) {
        earliest = EdgeView.isMissing(earliest) ? time : Math.min(earliest, time);
      }
    }
    return earliest;
  }

  /** Refuses a read that would need values which compaction has written over. */
  void checkRetained(ReadPoint point) {
    if (overwritten != null && !point.isAfter(overwritten)) {
      throw new VersionGoneException(
          "The values that column "
              + Messages.quote(name)
              + " had at time "
              + point.latest()
              + " are gone: the graph retains them from time "
              + overwritten[point.clock()]
              + " on. Take later seeds, feed with a longer retention, or export the graph to use"
              + " today's values.");
    }
  }

  /** What {@link #overwritten} is once the updates up to a commit are stored. */
  public Optional<long[]> overwrittenBy(long commit) {
    return Optional.ofNullable(latestTimes.floorEntry(commit))
        .map(Map.Entry::getValue)
        .or(() -> Optional.ofNullable(overwritten));
  }

  private static long[] laterOf(long[] one, long[] other) {
    long[] later = new long[one.length];
    Arrays.setAll(later, clock -> Math.max(one[clock], other[clock]));
    return later;
  }
}
