package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.RunningSums;
import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Tells which positions of the seed list each batch of each epoch takes. Immutable. */
public final class SeedSchedule {
  private final PlanSpec plan;
  private final long count;
  private final int batchSize;
  private final Places places;
  private final List<ColumnRef> reads;
  private final UnaryOperator<long[]> grouping;

  /** The positions at some places of an epoch. */
  private interface Places {
    long[] at(long epoch, long first, int size);
  }

  private SeedSchedule(
      PlanSpec plan,
      long count,
      Places places,
      List<ColumnRef> reads,
      UnaryOperator<long[]> grouping) {
    this.grouping = grouping;
    this.plan = plan;
    this.count = count;
    this.places = places;
    this.reads = reads;
    batchSize = plan.batchSize();
  }

  /** Each of so many positions once in an epoch. */
  public static SeedSchedule once(PlanSpec plan, long count) {
    long seed = plan.get(PlanKey.SEED);
    return new SeedSchedule(
        plan,
        count,
        plan.get(PlanKey.SHUFFLE)
            ? (epoch, first, size) -> new SeedOrder(count, seed, epoch).seedPositions(first, size)
            : (epoch, first, size) -> LongStream.range(first, first + size).toArray(),
        List.of(),
        UnaryOperator.identity());
  }

  /** The same, with each batch's seeds grouped by their type. */
  public static SeedSchedule once(PlanSpec plan, SeedSource seeds) {
    return once(plan, seeds.count()).groupedBy(seeds.lists());
  }

  /** The plan's own, which may draw as many seeds by weight or by class. */
  public static SeedSchedule of(
      PlanSpec plan, SeedSource seeds, Snapshot snapshot, @Nullable TableRows table) {
    PlanKey<String> key = plan.has(PlanKey.BALANCE) ? PlanKey.BALANCE : PlanKey.SEED_WEIGHT;
    if (!plan.has(key)) {
      return once(plan, seeds);
    }
    String name = plan.get(key);
    List<ColumnRef> reads = new ArrayList<>();
    Places places =
        key.check(
            () -> {
              NumberColumn.checkCount(seeds.count());
              Optional<Column> own = Optional.ofNullable(table).flatMap(rows -> rows.find(name));
              if (own.isEmpty() && table != null && plan.has(PlanKey.LINKS)) {
                throw new IllegalArgumentException(
                    "The seed table has no column " + Messages.quote(name) + ".");
              }
              seeds.lists().stream()
                  .filter(list -> own.isEmpty())
                  .forEach(list -> reads.add(new ColumnRef(list.part(), name)));
              double[] values =
                  own.map(column -> NumberColumn.read(name, column))
                      .orElseGet(
                          () ->
                              seeds.lists().stream()
                                  .flatMapToDouble(
                                      list ->
                                          Arrays.stream(NumberColumn.read(snapshot, list, name)))
                                  .toArray());
              long seed = plan.get(PlanKey.SEED);
              return plan.has(PlanKey.BALANCE) ? balanced(values, seed) : weighted(values, seed);
            });
    return new SeedSchedule(plan, seeds.count(), places, reads, UnaryOperator.identity())
        .groupedBy(seeds.lists());
  }

  private SeedSchedule groupedBy(List<SeedList> lists) {
    return new SeedSchedule(
        plan, count, places, reads, positions -> MixedSeeds.grouped(positions, lists));
  }

  private static Places weighted(double[] weights, long seed) {
    RunningSums sums = new RunningSums(NumberColumn.asWeights(weights, "Seed"));
    int count = weights.length;
    return (epoch, first, size) -> {
      long key = Mix.with(DrawKeys.ofEpoch(seed, epoch), "seed weight");
      return LongStream.range(first, first + size)
          .map(place -> sums.draw(key, place, count))
          .toArray();
    };
  }

  /**
   * An epoch is a run of rounds. Each has every class once, in its own order, and draws a member of
   * each.
   */
  private static Places balanced(double[] classes, long seed) {
    int[][] members = membersByClass(classes);
    return (epoch, first, size) -> {
      long key = Mix.with(DrawKeys.ofEpoch(seed, epoch), "balance");
      long[] positions = new long[size];
      int[] order = new int[0];
      for (int i = 0; i < size; i++) {
        long place = first + i;
        int turn = (int) (place % members.length);
        order =
            i == 0 || turn == 0
                ? Mix.shuffled(Mix.at(Mix.at(key, -1), place - turn), members.length)
                : order;
        int[] own = members[order[turn]];
        positions[i] = own[(int) Mix.below(key, place, own.length)];
      }
      return positions;
    };
  }

  /** A negative number or NaN is no class. */
  private static int[][] membersByClass(double[] classes) {
    Map<Long, IntList> members = new TreeMap<>();
    for (int position = 0; position < classes.length; position++) {
      if (classes[position] >= 0) {
        if (classes[position] % 1 != 0) {
          throw new IllegalArgumentException(
              "Seed "
                  + position
                  + " has the value "
                  + classes[position]
                  + ", and a class is a whole number.");
        }
        members.computeIfAbsent((long) classes[position], absent -> new IntList()).add(position);
      }
    }
    if (members.isEmpty() && classes.length > 0) {
      throw new IllegalArgumentException(
          "No seed has a class: all values are missing or negative. Take another column.");
    }
    return members.values().stream().map(IntList::toArray).toArray(int[][]::new);
  }

  /** The graph's columns that it has read. */
  public List<ColumnRef> reads() {
    return reads;
  }

  public long batchCount() {
    return count / batchSize + (plan.get(PlanKey.DROP_LAST) || count % batchSize == 0 ? 0 : 1);
  }

  public long[] positions(long epoch, long number) {
    long first = Objects.checkIndex(number, batchCount()) * batchSize;
    return grouping.apply(places.at(epoch, first, (int) Math.min(batchSize, count - first)));
  }

  public long[] chosen(long[] positions) {
    for (long position : positions) {
      if (position < 0 || position >= count) {
        throw new IllegalArgumentException(
            "There is no seed " + position + ": the plan has " + count + ", counted from 0.");
      }
    }
    return grouping.apply(positions);
  }
}
