package io.graphflux.live.internal.overlay;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.memory.internal.Space;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One column through all retained versions: its stored rows, those added since, and updates. */
public final class LiveColumn {
  public final String name;
  public final Column stored;

  /** The commit that added it, or 0. */
  public final long since;

  /** What a row has if it is given nothing, or is erased. Nobody changes it. */
  public final byte[] missing;

  final GrowingRows added;
  final UpdateChains updates;

  /** If it holds times, the latest that an update has given it. */
  long latestUpdated = Long.MIN_VALUE;

  private volatile ColumnType type;

  /** For each commit after the floor that added classes, how many there were before it. */
  private final NavigableMap<Long, Integer> classesBefore = new ConcurrentSkipListMap<>();

  /**
   * By clock, the latest time of the updates that compaction has written over earlier values. Null
   * if it has written none.
   */
  private final long @Nullable [] overwritten;

  private volatile long firstUpdate = Long.MAX_VALUE;

  /** For each commit that raised them, the latest times of all updates up to it. */
  private final NavigableMap<Long, long[]> latestTimes = new ConcurrentSkipListMap<>();

  /** An update's time by each clock. */
  interface Dating {
    long[] timesOf(long id, int step);
  }

  LiveColumn(String name, Column stored, long since, long @Nullable [] overwritten, Space scratch) {
    this.name = name;
    this.stored = stored;
    this.since = since;
    this.overwritten = overwritten;
    // What an index knows of its values need not hold for those to come.
    type = stored.type().asIndex(-1, false);
    missing = CellCodec.missingOf(type);
    added = new GrowingRows(type);
    updates = new UpdateChains(type.element(), scratch);
  }

  /** With the classes of the latest version. */
  public ColumnType type() {
    return type;
  }

  public ColumnType typeAt(long commit) {
    ColumnType latest = type;
    Map.Entry<Long, Integer> later = classesBefore.higherEntry(commit);
    return later == null
        ? latest
        : latest.withClasses(latest.classes().subList(0, later.getValue()));
  }

  /** Whether its name or its type says that it holds times. */
  public boolean isTime() {
    return type.timeUnit().isPresent() || name.equals("time");
  }

  /** The stored column may have the class already. */
  void addClass(long commit, String newClass) {
    int known = type.classes().indexOf(newClass);
    classesBefore.putIfAbsent(commit, known < 0 ? type.classes().size() : known);
    if (known < 0) {
      type = type.withClasses(Stream.concat(type.classes().stream(), Stream.of(newClass)).toList());
    }
  }

  void update(long commit, Section.Updates changes, Dating dating) {
    if (changes.ids().size() == 0) {
      return;
    }
    long[] before = overwrittenBy(commit).orElse(null);
    long[] latest = before;
    for (int i = 0; i < changes.ids().size(); i++) {
      long id = changes.ids().get(i);
      int step = changes.steps().array()[i];
      long[] times = dating.timesOf(id, step);
      updates.add(
          id, Moment.of(commit, step), changes.firsts().get(i), times, changes.rows().bytes(i));
      latest = latest == null || Arrays.equals(latest, times) ? times : laterOf(latest, times);
    }
    if (!Arrays.equals(before, latest)) {
      latestTimes.put(commit, requireNonNull(latest));
    }
    if (Elements.holdsTimes(type)) {
      latestUpdated = Watermarks.later(latestUpdated, changes.rows());
    }
    firstUpdate = Math.min(firstUpdate, commit);
  }

  /** Of those that are not yet in the stored rows. */
  public boolean hasUpdatesBy(long commit) {
    return firstUpdate <= commit;
  }

  /** The same before and after a compaction. */
  public boolean wasEverUpdatedBy(long commit) {
    return hasUpdatesBy(commit) || overwritten != null;
  }

  /** The update that arrived last of those that a read shows, or {@link UpdateChains#NONE}. */
  long updateOf(long id, ReadPoint point) {
    long update =
        firstUpdate == Long.MAX_VALUE || point.moment() == 0
            ? UpdateChains.NONE
            : updates.latestOf(id);
    while (update != UpdateChains.NONE && !updates.isSeenFrom(update, point)) {
      update = updates.before(update);
    }
    return update;
  }

  /**
   * The earliest of a row's first time and of its updates that a read shows, if any is not missing.
   */
  long earliest(long id, long first, ReadPoint point) {
    long earliest = first;
    for (long update = updates.latestOf(id);
        update != UpdateChains.NONE;
        update = updates.before(update)) {
      long time = updates.integer(update);
      if (updates.isSeenFrom(update, point) && !EdgeView.isMissing(time)) {
        earliest = EdgeView.isMissing(earliest) ? time : Math.min(earliest, time);
      }
    }
    return earliest;
  }

  /** Refuses a read that would need values which compaction has written over. */
  void checkRetained(ReadPoint point) {
    if (overwritten != null
        && point.clock() != ReadPoint.UNTIMED
        && !point.isAfter(Watermarks.of(overwritten, point.clock()))) {
      throw new VersionGoneException(
          "The values that column "
              + Messages.quote(name)
              + " had at time "
              + point.latest()
              + " are gone: the graph retains them from time "
              + overwritten[point.clock()]
              + " on. Take later seeds, feed with a longer retention ("
              + Setting.RETAIN
              + "), or export the graph to use its current values.");
    }
  }

  /** What {@link #overwritten} is once the updates up to a commit are stored. */
  public Optional<long[]> overwrittenBy(long commit) {
    return Optional.ofNullable(latestTimes.floorEntry(commit))
        .map(Map.Entry::getValue)
        .or(() -> Optional.ofNullable(overwritten));
  }

  /** The later one may have more clocks. */
  private static long[] laterOf(long[] earlier, long[] later) {
    long[] both = new long[later.length];
    Arrays.setAll(both, clock -> Math.max(Watermarks.of(earlier, clock), later[clock]));
    return both;
  }
}
