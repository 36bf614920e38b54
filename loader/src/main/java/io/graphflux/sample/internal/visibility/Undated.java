package io.graphflux.sample.internal.visibility;

import static java.util.stream.Collectors.joining;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedParts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Counts the rows whose time is missing, and tells whether hiding them changes a plan's batches.
 */
public final class Undated {
  private final Snapshot snapshot;
  private final Clock clock;
  private final Map<Part, Long> counts = new LinkedHashMap<>();

  public Undated(Snapshot snapshot, Clock clock) {
    this.snapshot = snapshot;
    this.clock = clock;
    for (Part part : Part.all(snapshot.info())) {
      long count = clock.countBetween(part, EdgeView.MISSING, EdgeView.MISSING);
      if (count > 0) {
        counts.put(part, count);
      }
    }
  }

  public boolean changeBatches(PlanSpec plan, List<EdgeView> views, boolean isAnySeedUndated) {
    boolean isAnyMissing = !counts.isEmpty() || isAnySeedUndated;
    return views.stream().anyMatch(this::hideEdgesOf)
        || (isAnyMissing && hasTimesBeforeMissing())
        || negativeTypes(plan).anyMatch(counts::containsKey);
  }

  private boolean hideEdgesOf(EdgeView view) {
    Part edges = new Part.Edges(view.relation());
    return counts.containsKey(
        clock.columnOf(edges) == null ? new Part.Nodes(view.neighborType()) : edges);
  }

  /** Against such times, a missing one used to count as the number that stands for it. */
  private boolean hasTimesBeforeMissing() {
    return Part.all(snapshot.info()).stream()
        .anyMatch(part -> clock.countBetween(part, Long.MIN_VALUE, EdgeView.MISSING - 1) > 0);
  }

  private Stream<Part> negativeTypes(PlanSpec plan) {
    return plan.has(PlanKey.NEGATIVES) && !plan.has(PlanKey.FUTURE_NEGATIVES)
        ? SeedParts.all(plan, snapshot.info()).stream()
            .flatMap(
                links ->
                    SeedParts.endsOf(links).stream().skip(plan.has(PlanKey.NEGATIVE_PAIRS) ? 0 : 1))
        : Stream.empty();
  }

  public Optional<String> notice() {
    return counts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "These have a missing time, so no seed sees them (except a node that a dated edge leads"
                + " to): "
                + counts.entrySet().stream()
                    .map(each -> Messages.count(each.getValue()) + " of " + each.getKey())
                    .collect(joining(", "))
                + ". To show them always, pass "
                + Setting.SHOW_UNDATED
                + ".");
  }
}
