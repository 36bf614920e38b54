package io.graphflux.sample.internal.seeds;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A seed table whose keys are resolved against one graph. The plan check takes the columns that it
 * uses, and the rest pass through to the batch. After that check it no longer changes.
 */
public final class TableRows {
  private static final int KEYS_AT_ONCE = 1 << 16;

  private final Snapshot snapshot;
  private final long count;
  private final boolean mayNameEdges;
  private final boolean isOneBatch;
  private final Frame table;
  private final Map<String, Column> rest;
  private final long @Nullable [] times;

  private TableRows(
      Frame table, PlanSpec plan, Snapshot snapshot, Clock clock, boolean isOneBatch) {
    mayNameEdges = isOneBatch && plan.has(PlanKey.LINKS);
    this.isOneBatch = isOneBatch;
    this.snapshot = snapshot;
    this.table = table;
    count = table.length();
    rest = new TreeMap<>(table.columns());
    times =
        plan.find(PlanKey.TIME).stream()
            .flatMap(name -> Stream.of(name, SeedTable.TIME, Names.SEED_TIME))
            .filter(rest::containsKey)
            .findFirst()
            .map(name -> takeTimes(name, clock))
            .orElse(null);
    if (!isOneBatch) {
      refuseIdleTimes(plan);
    }
  }

  /** The plan's table, if it names one. */
  public static @Nullable TableRows of(
      Plan plan, Snapshot snapshot, Clock clock, boolean isOneBatch) {
    if (!plan.spec().has(PlanKey.SEED_TABLE)) {
      return null;
    }
    SeedTable table =
        plan.table()
            .filter(given -> given.hash().equals(plan.spec().get(PlanKey.SEED_TABLE)))
            .orElseThrow(
                () ->
                    PlanKey.SEED_TABLE.refuse(
                        "The plan has only the hash of its table. Give the table too."));
    if (table.frame().length() > NodeSet.MOST_NODES) {
      throw PlanKey.SEED_TABLE.refuse(
          "A table has at most " + Messages.count(NodeSet.MOST_NODES) + " rows.");
    }
    return new TableRows(table.frame(), plan.spec(), snapshot, clock, isOneBatch);
  }

  long count() {
    return count;
  }

  /** The columns that were not taken, in the order of their names. */
  public Map<String, Column> rest() {
    return Collections.unmodifiableMap(rest);
  }

  Optional<Column> find(String name) {
    return Optional.ofNullable(table.columns().get(name));
  }

  Column take(String name) {
    Column column = PlanKey.SEED_TABLE.check(() -> Messages.named(rest, name, "column"));
    rest.remove(name);
    return column;
  }

  /**
   * The node ids of a column with one key a row. A feeder's table has the ids themselves, as int32.
   */
  int[] takeNodes(String name, String type) {
    Column keys = take(name);
    if (keys.type().width() != 1) {
      throw refuse(name, keys, "a row has one key");
    }
    return isOneBatch && keys.type().element() == ElementType.INT32
        ? keys.toIntArray()
        : nodesOf(name, keys, type);
  }

  /** The node ids of all keys in a column, row by row. */
  int[] nodesOf(String name, Column keys, String type) {
    int width = keys.type().width();
    boolean isText = keys.type().element() == ElementType.TEXT;
    if (keys.type().element().isFloatingPoint() || count * width > NodeSet.MOST_NODES) {
      throw refuse(name, keys, "keys are text or integers, and fewer than 2^31");
    }
    int[] ids = new int[(int) count * width];
    for (long done = 0; done < ids.length; done += KEYS_AT_ONCE) {
      int first = (int) done;
      List<String> texts =
          LongStream.range(first, Math.min(done + KEYS_AT_ONCE, ids.length))
              .mapToObj(
                  i ->
                      isText
                          ? keys.getText(i)
                          : Long.toString(keys.getLong(i / width, (int) (i % width))))
              .toList();
      IntFunction<String> place =
          i -> "Row " + ((first + i) / width + 1) + ", column " + Messages.quote(name) + ":";
      int[] found = PlanKey.SEED_TABLE.check(() -> SeedList.lookUp(texts, type, snapshot, place));
      System.arraycopy(found, 0, ids, first, found.length);
    }
    return ids;
  }

  private long[] takeTimes(String name, Clock clock) {
    Column column = take(name);
    if (!Elements.holdsTimes(column.type())) {
      throw refuse(name, column, "a time is a date or one integer");
    }
    long[] values = column.toLongArray();
    Optional<TimeUnit> unit = column.type().timeUnit();
    if (unit.isEmpty()) {
      Arrays.stream(values)
          .max()
          .ifPresent(last -> clock.refuseDateAsNumber(PlanKey.SEED_TABLE, Long.toString(last)));
      return values;
    }
    TimeUnit to =
        clock.unit().orElseThrow(() -> refuse(name, column, "the graph's times are plain numbers"));
    long ticksInOne = unit.get().convert(1, to);
    return Arrays.stream(values)
        .map(
            time -> ticksInOne > 1 ? Math.floorDiv(time, ticksInOne) : to.convert(time, unit.get()))
        .toArray();
  }

  /** Refuses times that look like the seeds', in a plan that would show each seed its future. */
  private void refuseIdleTimes(PlanSpec plan) {
    if (plan.has(PlanKey.TIME) || plan.has(PlanKey.AS_OF)) {
      return;
    }
    List<String> ofGraph = Clock.likelyColumns(snapshot.info());
    rest.keySet().stream()
        .filter(
            name ->
                !ofGraph.isEmpty() && Elements.holdsTimes(requireNonNull(rest.get(name)).type()))
        .filter(name -> name.equals(SeedTable.TIME) || ofGraph.contains(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw PlanKey.SEED_TABLE.refuse(
                  "Its column "
                      + Messages.quote(name)
                      + " hides nothing without "
                      + Setting.TIME
                      + ", so seeds would see their future. Pass "
                      + Setting.TIME.to(
                          Messages.printable(ofGraph.contains(name) ? name : ofGraph.get(0)))
                      + ", or rename the column if it is not the seeds' time.");
            });
  }

  public boolean hasTime(long time) {
    return times != null && Arrays.stream(times).anyMatch(each -> each == time);
  }

  boolean hasTimes() {
    return times != null;
  }

  Optional<long[]> timesAt(long[] positions) {
    return Optional.ofNullable(times)
        .map(all -> Arrays.stream(positions).map(row -> all[(int) row]).toArray());
  }

  void addFields(Fields fields) {
    rest.forEach(
        (name, column) -> {
          PlanKey.SEED_TABLE.check(
              () -> {
                // A feeder's links are edges, and keep their ids as a split's do.
                if (!(mayNameEdges && name.equals(Names.EDGE_ID))) {
                  Names.checkColumn(name);
                }
                return fields.add(Scope.SEEDS, "", name, column.type());
              });
        });
  }

  void put(long[] positions, Draft draft) {
    rest.forEach(
        (name, column) ->
            draft.put(Scope.SEEDS, "", name, Content.taken(column, new LongList(positions))));
  }

  private static IllegalArgumentException refuse(String name, Column column, String rule) {
    return PlanKey.SEED_TABLE.refuse(
        "Column " + Messages.quote(name) + " is " + column.type() + ", but " + rule + ".");
  }
}
