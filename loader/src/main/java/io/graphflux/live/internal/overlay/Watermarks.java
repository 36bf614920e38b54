package io.graphflux.live.internal.overlay;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.internal.Names;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.memory.internal.IntList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each update a time. Any column of single integers may be a plan's time column, and is here
 * called a <i>clock</i>. Its <i>watermark</i> is the latest time that has arrived in it. An update
 * has the time that its event gives in that column, or else the watermark.
 */
public final class Watermarks {
  private final List<Table> tables;

  /** In the order of the commits that added them, and then of their names. So none ever moves. */
  private final List<String> clocks;

  /** By table and clock, the place of its column, or -1. */
  private final int[][] places;

  Watermarks(List<Table> tables) {
    this.tables = List.copyOf(tables);
    clocks =
        tables.stream()
            .flatMap(table -> table.columns.stream())
            .filter(Watermarks::isClock)
            .sorted(
                Comparator.comparingLong((LiveColumn column) -> column.since)
                    .thenComparing(column -> column.name))
            .map(column -> column.name)
            .distinct()
            .toList();
    places = tables.stream().map(this::placesIn).toArray(int[][]::new);
  }

  private static boolean isClock(LiveColumn column) {
    return Elements.holdsTimes(column.type()) && !column.name.equals(Names.KEY);
  }

  private int[] placesIn(Table table) {
    return clocks.stream()
        .mapToInt(name -> table.has(name) && isClock(table.column(name)) ? table.placeOf(name) : -1)
        .toArray();
  }

  /** The place of a column among the clocks, or {@link ReadPoint#UNTIMED}. */
  public int clockOf(@Nullable String column) {
    return column == null ? ReadPoint.UNTIMED : clocks.indexOf(column);
  }

  public List<String> names() {
    return clocks;
  }

  /** One of some times by clock. Those from before a clock was added lack it. */
  public static long of(long[] times, int clock) {
    return clock < times.length ? times[clock] : Long.MIN_VALUE;
  }

  /** With a time for each of its clocks. */
  private long[] padded(long[] times) {
    return IntStream.range(0, clocks.size()).mapToLong(clock -> of(times, clock)).toArray();
  }

  /** The latest value of a clock among the rows that are left. It is a pass over them. */
  public long latestOf(int clock, Version version, BiPredicate<Table, Long> isLeft) {
    long mark = Long.MIN_VALUE;
    for (Table table : tables) {
      if (places[table.index][clock] >= 0) {
        ColumnReader reader = new ColumnReader(table, clocks.get(clock), null, 0, false);
        ReadPoint point = ReadPoint.after(version.commit());
        for (long rank = table.rankOf(version.added(table.index)) - 1; rank >= 0; rank--) {
          long id = table.idAtRank(rank);
          long time = later(mark, reader.integer(id, point));
          mark = time > mark && isLeft.test(table, id) ? time : mark;
        }
      }
    }
    return mark;
  }

  /** Those of the latest version, by a pass over its columns. */
  long[] scan(Version latest) {
    long[] marks = new long[clocks.size()];
    Arrays.fill(marks, Long.MIN_VALUE);
    for (Table table : tables) {
      for (int clock = 0; clock < marks.length; clock++) {
        int place = places[table.index][clock];
        if (place >= 0) {
          LiveColumn column = table.columns.get(place);
          LongUnaryOperator stored = Elements.integers(column.stored);
          for (long row = table.rowOf(latest.added(table.index)) - 1; row >= 0; row--) {
            marks[clock] = later(marks[clock], stored.applyAsLong(row));
          }
          marks[clock] = Math.max(later(marks[clock], column.added), column.latestUpdated);
        }
      }
    }
    return marks;
  }

  private static long later(long mark, long time) {
    return EdgeView.isMissing(time) ? mark : Math.max(mark, time);
  }

  static long later(long mark, GrowingRows times) {
    long latest = mark;
    for (int row = 0; row < times.count(); row++) {
      latest = later(latest, times.integer(row));
    }
    return latest;
  }

  /** Those after a commit, from those before it. */
  long[] after(long[] before, Map<Integer, Section> sections) {
    long[] marks = padded(before);
    forEachColumn(
        sections,
        (part, clock, section, place) ->
            marks[clock] =
                later(
                    later(marks[clock], section.columns.get(place)),
                    section.updates.get(place).rows()));
    return marks;
  }

  private interface ColumnVisitor {
    void visit(int part, int clock, Section section, int place);
  }

  private void forEachColumn(Map<Integer, Section> sections, ColumnVisitor visitor) {
    sections.forEach(
        (part, section) -> {
          for (int clock = 0; clock < clocks.size(); clock++) {
            if (places[part][clock] >= 0 && places[part][clock] < section.columns.size()) {
              visitor.visit(part, clock, section, places[part][clock]);
            }
          }
        });
  }

  /** The times of one commit's updates. */
  final class UpdateTimes {
    private final long[] before;
    private final Map<Integer, Section> sections;

    /** By clock and step. It is made for the first update, and many commits have none. */
    private long @Nullable [][] marks;

    private final Map<OwnTime, Long> own = new HashMap<>();
    private long[] last = {};

    private record OwnTime(int part, int clock, long id, int step) {}

    UpdateTimes(long[] before, Map<Integer, Section> sections) {
      this.before = padded(before);
      this.sections = sections;
    }

    /** By clock. Neighbours with equal times share the array. */
    long[] of(int part, long id, int step) {
      if (marks == null) {
        marks = marksByStep();
      }
      long[] times = new long[before.length];
      for (int clock = 0; clock < times.length; clock++) {
        times[clock] = own.getOrDefault(new OwnTime(part, clock, id, step), marks[clock][step]);
      }
      last = Arrays.equals(times, last) ? last : times;
      return last;
    }

    private long[][] marksByStep() {
      int steps = 1 + sections.values().stream().mapToInt(Section::lastStep).max().orElse(0);
      long[][] all = new long[before.length][steps];
      IntStream.range(0, all.length).forEach(clock -> Arrays.fill(all[clock], before[clock]));
      forEachColumn(
          sections,
          (part, clock, section, place) -> {
            Section.Updates updates = section.updates.get(place);
            raise(all[clock], section.addedAt, section.columns.get(place));
            raise(all[clock], updates.steps(), updates.rows());
            for (int i = 0; i < updates.ids().size(); i++) {
              long time = updates.rows().integer(i);
              if (!EdgeView.isMissing(time)) {
                own.put(
                    new OwnTime(part, clock, updates.ids().get(i), updates.steps().array()[i]),
                    time);
              }
            }
          });
      for (long[] byStep : all) {
        for (int step = 1; step < steps; step++) {
          byStep[step] = Math.max(byStep[step], byStep[step - 1]);
        }
      }
      return all;
    }

    private static void raise(long[] byStep, IntList steps, GrowingRows times) {
      for (int row = 0; row < steps.size(); row++) {
        int step = steps.array()[row];
        byStep[step] = later(byStep[step], times.integer(row));
      }
    }
  }
}
