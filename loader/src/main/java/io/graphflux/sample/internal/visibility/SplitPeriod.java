package io.graphflux.sample.internal.visibility;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import io.graphflux.sample.internal.plan.SeedParts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the cutoff of a split that was made by time. Its seeds see nothing after that. */
final class SplitPeriod {
  private SplitPeriod() {}

  /**
   * Empty if there is none, the plan asks for more, or the visible splits already hide the rest.
   */
  static Optional<SplitEnd> endOf(PlanSpec plan, Snapshot snapshot) {
    GraphInfo graph = snapshot.info();
    if (Stream.of(
                PlanKey.PAST_SPLIT_END,
                PlanKey.TIME,
                PlanKey.GRAPHS,
                PlanKey.IDS,
                PlanKey.KEYS,
                PlanKey.SEED_TABLE)
            .anyMatch(plan::has)
        || Part.all(graph).stream().allMatch(part -> part.info(graph).splitEnds().isEmpty())) {
      return Optional.empty();
    }
    List<SplitEnd> ends =
        SeedParts.all(plan, graph).stream()
            .flatMap(seeds -> endOf(plan, snapshot, seeds).stream())
            .distinct()
            .toList();
    if (ends.size() > 1) {
      throw PlanKey.SEEDS.refuse(
          "The splits of the seeds' types end at different times. Give each type a plan of its own,"
              + " or pass "
              + PlanKey.PAST_SPLIT_END
              + ".");
    }
    return ends.stream().findFirst();
  }

  private static Optional<SplitEnd> endOf(PlanSpec plan, Snapshot snapshot, Part seeds) {
    GraphInfo graph = snapshot.info();
    boolean links = plan.has(PlanKey.LINKS);
    String split = SeedList.of(plan, seeds, snapshot).split();
    Map<String, SplitEnd> ends = seeds.info(graph).splitEnds();
    SplitEnd own = ends.get(split);
    if (own == null || !links) {
      return Optional.ofNullable(own);
    }
    boolean isHiddenBySplits =
        Part.all(graph).stream()
            .filter(part -> part.info(graph).columns().containsKey(own.column()))
            .allMatch(
                part ->
                    part instanceof Part.Edges
                        && own.equals(part.info(graph).splitEnds().get(split)));
    return isHiddenBySplits ? Optional.empty() : latestAskedFor(plan, own, ends);
  }

  /** A link plan that names a later split as visible asks for that split's period too. */
  private static Optional<SplitEnd> latestAskedFor(
      PlanSpec plan, SplitEnd own, Map<String, SplitEnd> ends) {
    SplitEnd latest = own;
    for (String name : plan.find(PlanKey.VISIBLE).orElse(List.of())) {
      SplitEnd end = SplitNames.find(ends.keySet(), name).map(ends::get).orElse(null);
      if (end == null) {
        return Optional.empty();
      }
      latest = end.end() > latest.end() ? end : latest;
    }
    return Optional.of(latest);
  }
}
