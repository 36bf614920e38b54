package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Content;
import io.graphflux.internal.Messages;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Helpers for seeds of several node types or relations, which one seed list holds type after type.
 */
final class MixedSeeds {
  private static final String SEED_TYPE = "seed_type";

  private MixedSeeds() {}

  /** The plan with the one split that all lists are of, unless it lists its seeds. */
  static PlanSpec withSplit(PlanSpec plan, List<SeedList> lists) {
    List<String> splits = lists.stream().map(SeedList::split).distinct().toList();
    if (splits.size() > 1) {
      throw PlanKey.SEEDS.refuse(
          "The seeds' types would take different splits: "
              + Messages.list(splits)
              + ". Name one that all of them have, or all.");
    }
    return splits.get(0).isEmpty() ? plan : plan.with(PlanKey.SEEDS, splits.get(0));
  }

  /**
   * For each list, those of these positions that are its own, counted from its start and in their
   * order.
   */
  static List<long[]> divide(long[] positions, List<SeedList> lists) {
    if (lists.size() == 1) {
      return List.of(positions);
    }
    List<long[]> divided = new ArrayList<>();
    long end = 0;
    for (SeedList list : lists) {
      long first = end;
      end += list.count();
      divided.add(
          Arrays.stream(positions)
              .map(position -> position - first)
              .filter(own -> own >= 0 && own < list.count())
              .toArray());
    }
    return divided;
  }

  /** The same positions, list by list. */
  static long[] grouped(long[] positions, List<SeedList> lists) {
    if (lists.size() == 1) {
      return positions;
    }
    LongStream.Builder grouped = LongStream.builder();
    Iterator<SeedList> list = lists.iterator();
    long first = 0;
    for (long[] own : divide(positions, lists)) {
      for (long position : own) {
        grouped.add(first + position);
      }
      first += list.next().count();
    }
    return grouped.build().toArray();
  }

  static void addTypeField(Fields fields, List<SeedList> lists) {
    if (lists.size() > 1) {
      fields.add(Scope.SEEDS, "", SEED_TYPE, Fields.INT32);
    }
  }

  /** Each seed's list, by its place in the plan. */
  static void putTypes(List<long[]> divided, Draft draft) {
    if (divided.size() > 1) {
      draft.put(
          Scope.SEEDS,
          "",
          SEED_TYPE,
          Content.of(
              IntStream.range(0, divided.size())
                  .flatMap(list -> Arrays.stream(divided.get(list)).mapToInt(position -> list))
                  .toArray()));
    }
  }

  static long[] joined(List<long[]> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : parts.stream().flatMapToLong(Arrays::stream).toArray();
  }
}
