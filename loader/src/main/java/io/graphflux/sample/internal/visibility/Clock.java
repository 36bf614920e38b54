package io.graphflux.sample.internal.visibility;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan's time settings, resolved against one graph: the time column, and the range of times that
 * each seed may see.
 */
public final class Clock {
  private static final String USUAL_NAME = "time";

  private final PlanSpec plan;
  private final Snapshot snapshot;
  private final @Nullable String column;
  private final Optional<TimeUnit> unit;
  private final OptionalLong asOf;
  private final OptionalLong window;

  /** Where the period of the seeds' split ends, if that hides anything. */
  private final @Nullable SplitEnd splitEnd;

  private final boolean hidesUndated;
  private final boolean mayScan;
  private final long latest;

  public Clock(PlanSpec plan, Snapshot snapshot, Corrections corrections) {
    this.plan = plan;
    this.snapshot = snapshot;
    mayScan = corrections.mayScan();
    splitEnd = SplitPeriod.endOf(plan, snapshot).orElse(null);
    column = plan.find(PlanKey.TIME).orElseGet(this::columnWithoutTime);
    hidesUndated = column != null && corrections.areOn() && !plan.has(PlanKey.SHOW_UNDATED);
    unit =
        column == null
            ? Optional.empty()
            : Stream.of(PlanKey.TIME, PlanKey.AS_OF)
                .filter(plan::has)
                .findFirst()
                .orElse(PlanKey.SEEDS)
                .check(this::checkColumn);
    asOf = read(PlanKey.AS_OF, TimeText::moment);
    window = read(PlanKey.TIME_WINDOW, TimeText::length);
    if (window.orElse(0) < 0) {
      throw PlanKey.TIME_WINDOW.refuse("It cannot be negative.");
    }
    plan.find(PlanKey.AS_OF).ifPresent(text -> refuseDateAsNumber(PlanKey.AS_OF, text));
    latest =
        Math.min(
            asOf.isPresent() ? upTo(asOf.getAsLong()) : Long.MAX_VALUE,
            splitEnd == null ? Long.MAX_VALUE : minus(splitEnd.end(), 1));
    if (splitEnd != null) {
      corrections.add(Correction.SPLIT_END);
    }
  }

  private @Nullable String columnWithoutTime() {
    String ofAsOf = plan.has(PlanKey.AS_OF) ? defaultColumn(snapshot.info()) : null;
    if (splitEnd == null) {
      return ofAsOf;
    }
    if (ofAsOf != null && !ofAsOf.equals(splitEnd.column())) {
      throw PlanKey.AS_OF.refuse(
          "It reads "
              + Messages.quote(ofAsOf)
              + ", but the seeds' split ends at a time in "
              + Messages.quote(splitEnd.column())
              + ", and a plan reads one column of times. Leave it out, or pass "
              + Setting.PAST_SPLIT_END
              + ".");
    }
    return splitEnd.column();
  }

  /** Refuses a number such as 2004 that stands for a date, and would be read as seconds. */
  public void refuseDateAsNumber(PlanKey<?> key, String text) {
    if (mayScan && unit.isPresent()) {
      TimeText.dateMeantBy(
              text,
              unit.get(),
              (least, most) ->
                  Part.all(snapshot.info()).stream()
                      .mapToLong(part -> countBetween(part, least, most))
                      .sum())
          .ifPresent(
              advice -> {
                throw key.refuse(advice);
              });
    }
  }

  /** How many of a part's times are from {@code least} to {@code most}. */
  long countBetween(Part part, long least, long most) {
    String name = columnOf(part);
    return name == null ? 0 : snapshot.countBetween(new ColumnRef(part, name), least, most);
  }

  /** Whether what has a missing time is hidden from every seed. */
  public boolean hidesUndated() {
    return hidesUndated;
  }

  public Optional<SplitEnd> splitEnd() {
    return Optional.ofNullable(splitEnd);
  }

  private OptionalLong read(
      PlanKey<String> key, BiFunction<String, Optional<TimeUnit>, Long> parser) {
    return plan.has(key)
        ? OptionalLong.of(key.check(() -> parser.apply(plan.get(key), unit)))
        : OptionalLong.empty();
  }

  /** The graph's columns of dates, and the one that has the usual name. */
  public static List<String> likelyColumns(GraphInfo graph) {
    return columns(graph, (name, type) -> type.timeUnit().isPresent() || name.equals(USUAL_NAME));
  }

  private static List<String> columns(GraphInfo graph, BiPredicate<String, ColumnType> fits) {
    return Part.all(graph).stream()
        .flatMap(part -> part.info(graph).columns().entrySet().stream())
        .filter(each -> fits.test(each.getKey(), each.getValue()))
        .map(Map.Entry::getKey)
        .distinct()
        .toList();
  }

  private static String defaultColumn(GraphInfo graph) {
    List<String> dates = columns(graph, (name, type) -> type.timeUnit().isPresent());
    if (dates.size() == 1) {
      return dates.get(0);
    }
    if (!likelyColumns(graph).contains(USUAL_NAME)) {
      throw PlanKey.AS_OF.refuse(
          "It needs one column of dates, or one called time. Those of dates are: "
              + Messages.list(dates)
              + ". Name the column with "
              + Setting.TIME
              + ".");
    }
    return USUAL_NAME;
  }

  private Optional<TimeUnit> checkColumn() {
    GraphInfo graph = snapshot.info();
    Map<String, ColumnType> known = new TreeMap<>();
    Optional<TimeUnit> found = Optional.empty();
    for (Part part : Part.all(graph)) {
      known.putAll(part.info(graph).columns());
      ColumnType type = part.info(graph).columns().get(column);
      if (type != null && !Elements.holdsTimes(type)) {
        throw new SettingException(
            "Column "
                + Messages.quote(requireNonNull(column))
                + " of "
                + part
                + " is "
                + type
                + ", and a time is one integer. Import it with "
                + Setting.TABLE_TIME
                + ".");
      }
      found = type == null || found.isPresent() ? found : type.timeUnit();
    }
    Messages.named(known, requireNonNull(column), "column");
    return found;
  }

  /**
   * Refuses a column that is read once for all seeds, if some of its values come later than they
   * do.
   */
  public void checkAlwaysKnown(ColumnRef read) {
    Map<String, String> knownAt = plan.get(PlanKey.KNOWN_AT);
    if (knownAt.containsKey(read.name())
        || knownAt.containsValue(read.name())
        || (read.name().equals(Names.LABEL) && isTemporal() && !plan.has(PlanKey.SHOW_LABELS))
        || (column != null && snapshot.wasUpdated(read))) {
      throw new IllegalArgumentException(
          "The plan hides some values of "
              + Messages.quote(read.name())
              + " from its seeds, which would show in the batches. Take another column.");
    }
  }

  /** Whether each seed has a time of its own. */
  public boolean isTemporal() {
    return plan.has(PlanKey.TIME);
  }

  public @Nullable String column() {
    return column;
  }

  public Optional<TimeUnit> unit() {
    return unit;
  }

  /** The column of times, if the plan reads any and one of these parts has it. */
  public @Nullable String columnOf(Part... parts) {
    return column != null
            && Arrays.stream(parts)
                .anyMatch(part -> part.info(snapshot.info()).columns().containsKey(column))
        ? column
        : null;
  }

  /** The last time that any seed may see. */
  public long latest() {
    return latest;
  }

  /** Refuses a temporal plan whose seeds can get no time from these parts. */
  public void checkSeedsHaveTimes(Part... parts) {
    if (isTemporal() && columnOf(parts) == null && asOf.isEmpty()) {
      throw PlanKey.TIME.refuse(
          "The seeds have no time, since "
              + Messages.quote(parts[0])
              + " has no column "
              + Messages.quote(plan.get(PlanKey.TIME))
              + ". Give them times in a "
              + Setting.SEED_TABLE
              + ", or one for all with "
              + Setting.AS_OF
              + ".");
    }
  }

  /** The times of some nodes or edges, if they have any. */
  public Optional<long[]> timesOf(Part part, RowIds ids) {
    return Optional.ofNullable(columnOf(part))
        .map(name -> snapshot.integers(new ColumnRef(part, name), ids));
  }

  /** The times of seeds that have none of their own. */
  public long[] timesAsOf(int seeds) {
    long[] times = new long[seeds];
    Arrays.fill(times, asOf.orElseThrow());
    return times;
  }

  public Frontier.Spans spans(long[] seedTimes) {
    long[] earliest = new long[seedTimes.length];
    long[] latest = new long[seedTimes.length];
    Arrays.setAll(
        earliest,
        row -> window.isPresent() ? minus(seedTimes[row], window.getAsLong()) : Long.MIN_VALUE);
    Arrays.setAll(
        latest,
        row ->
            hidesUndated && EdgeView.isMissing(seedTimes[row])
                ? Long.MIN_VALUE
                : Math.min(upTo(seedTimes[row]), latest()));
    return new Frontier.Spans(earliest, latest);
  }

  /** Tells of the types that times do not hide. */
  public Optional<String> notice() {
    List<Part> timeless =
        Part.all(snapshot.info()).stream().filter(part -> columnOf(part) == null).toList();
    return column == null || timeless.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "These types have no column "
                + Messages.quote(column)
                + ", so their own time hides none of them: "
                + timeless.stream().map(Part::toString).collect(joining(", "))
                + ".");
  }

  private long upTo(long time) {
    return plan.get(PlanKey.INCLUSIVE) ? time : minus(time, 1);
  }

  private static long minus(long time, long length) {
    return time < Long.MIN_VALUE + length ? Long.MIN_VALUE : time - length;
  }
}
