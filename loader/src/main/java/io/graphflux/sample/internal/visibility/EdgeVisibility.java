package io.graphflux.sample.internal.visibility;

import static java.util.stream.Collectors.joining;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.Direction;
import io.graphflux.sample.internal.gather.KnownValues;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which edges of each relation a plan may see, and how it weighs them. A seed sees exactly what was
 * known before its time, and no edge of a split that is held out from it: the views made here say
 * so to every kind of graph, and {@link KnownValues} does the same for values.
 */
public final class EdgeVisibility {
  private final PlanSpec plan;
  private final Snapshot snapshot;
  private final GraphInfo graph;
  private final Clock clock;

  /** Null where all splits are visible. */
  private final @Nullable List<String> splits;

  /** For a plan whose seeds are resolved. */
  public EdgeVisibility(PlanSpec plan, Snapshot snapshot, Clock clock, Corrections corrections) {
    this.plan = plan;
    this.snapshot = snapshot;
    graph = snapshot.info();
    this.clock = clock;
    List<String> stored =
        graph.relations().values().stream()
            .flatMap(edges -> edges.splits().keySet().stream())
            .distinct()
            .toList();
    if (plan.has(PlanKey.VISIBLE)) {
      splits = chosen(plan.get(PlanKey.VISIBLE), stored);
    } else if (stored.isEmpty() || plan.has(PlanKey.GRAPHS)) {
      splits = null;
    } else if (!plan.has(PlanKey.AS_OF)) {
      splits = bySeeds(stored);
    } else if (corrections.areOn()
        && isAnyHeldOutBeforeAsOf(
            ofSeeds(stored)
                .orElseGet(() -> SplitNames.find(stored, Names.TRAIN).stream().toList()))) {
      splits = bySeeds(stored);
      corrections.add(Correction.HELD_OUT);
    } else {
      splits = null;
    }
    if (splits != null && corrections.areOn()) {
      for (Relation relation : graph.relations().keySet()) {
        checkReverseIsSplit(relation, splits);
      }
    }
    plan.find(PlanKey.WEIGHT).ifPresent(this::checkWeights);
  }

  private static @Nullable List<String> chosen(List<String> names, List<String> stored) {
    List<String> found = new ArrayList<>();
    boolean all = false;
    for (String name : names) {
      all |= SplitNames.meansAll(stored, name);
      if (!SplitNames.meansAll(stored, name)) {
        found.add(
            SplitNames.find(stored, name)
                .orElseThrow(
                    () ->
                        PlanKey.VISIBLE.refuse(
                            "There is no split "
                                + Messages.quote(name)
                                + " of edges. There are: "
                                + Messages.list(stored)
                                + ".")));
      }
    }
    return all ? null : found;
  }

  private List<String> bySeeds(List<String> stored) {
    return ofSeeds(stored)
        .orElseThrow(
            () ->
                PlanKey.VISIBLE.refuse(
                    "The graph's edges are split into "
                        + Messages.list(stored)
                        + ", so say which of them the plan may see, as in "
                        + Setting.VISIBLE.to(Messages.printable(stored.get(0)))
                        + " or "
                        + Setting.VISIBLE.to("all")
                        + "."));
  }

  /** What link seeds of train, val or test see. */
  private Optional<List<String>> ofSeeds(List<String> stored) {
    String seeds =
        plan.has(PlanKey.LINKS) ? plan.find(PlanKey.SEEDS).orElse("").toLowerCase(Locale.ROOT) : "";
    if (!List.of(Names.TRAIN, Names.VAL, Names.TEST).contains(seeds)
        || SplitNames.find(stored, Names.TRAIN).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        Stream.of(Names.TRAIN, Names.VAL)
            .limit(seeds.equals(Names.TEST) ? 2 : 1)
            .flatMap(name -> SplitNames.find(stored, name).stream())
            .toList());
  }

  /** Refuses a reverse by name that has no splits, and so would show every held-out edge. */
  private void checkReverseIsSplit(Relation relation, List<String> visible) {
    Relation reverse = Relations.opposite(relation);
    if (graph.relations().containsKey(reverse)
        && edgesOf(reverse).splits().isEmpty()
        && heldOut(relation, visible).anyMatch(split -> sizeOf(relation, split) > 0)) {
      throw PlanKey.VISIBLE.refuse(
          reverse
              + " has no splits, so it would show the held-out edges of "
              + relation
              + ". Give both their splits, as graphflux split --links does, or pass "
              + Setting.VISIBLE.to("all")
              + ".");
    }
  }

  private Stream<String> heldOut(Relation relation, List<String> visible) {
    return edgesOf(relation).splits().keySet().stream()
        .filter(split -> SplitNames.find(visible, split).isEmpty());
  }

  /** Whether {@code --as-of} alone would show an edge that is in none of these splits. */
  private boolean isAnyHeldOutBeforeAsOf(List<String> visible) {
    return graph.relations().keySet().stream()
        .filter(relation -> !edgesOf(relation).splits().isEmpty())
        .anyMatch(
            relation ->
                inNoSplit(relation) > 0
                    || heldOut(relation, visible)
                        .anyMatch(
                            split ->
                                timesOf(relation, split).anyMatch(time -> time <= clock.latest())));
  }

  /** Those of a split's edges themselves. */
  private LongStream timesOf(Relation relation, String split) {
    Part edges = new Part.Edges(relation);
    String time = clock.columnOf(edges);
    return time == null
        ? LongStream.of(EdgeView.TIMELESS).limit(Math.min(1, sizeOf(relation, split)))
        : snapshot.integers(new ColumnRef(edges, time), split);
  }

  private long sizeOf(Relation relation, String split) {
    return edgesOf(relation).splits().getOrDefault(split, edgesOf(relation).count());
  }

  private long inNoSplit(Relation relation) {
    TypeInfo edges = edgesOf(relation);
    return edges.splits().isEmpty()
        ? 0
        : edges.count() - edges.splits().values().stream().mapToLong(Long::longValue).sum();
  }

  /** Tells of the edges that the plan cannot see because no split has them. */
  public Optional<String> notice() {
    String counts =
        graph.relations().keySet().stream()
            .filter(relation -> splits != null && inNoSplit(relation) > 0)
            .map(relation -> Messages.count(inNoSplit(relation)) + " of " + relation)
            .collect(joining(", "));
    return counts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "These edges are in no split, so the plan does not see them: "
                + counts
                + ". To see every edge, pass "
                + Setting.VISIBLE.to("all")
                + ".");
  }

  /** Whether a view, which is not by time, hides any edge of a split or of "all". */
  public boolean hidesPartOf(String split, EdgeView view) {
    Relation relation = view.relation();
    List<String> shown = view.splits();
    if (shown != null && !shown.contains(split)) {
      return sizeOf(relation, split) > 0;
    }
    Part neighbors = new Part.Nodes(view.neighborType());
    return view.time() != null
        && (timesOf(relation, split).anyMatch(time -> !view.shows(time, EdgeView.TIMELESS))
            || clock.countBetween(neighbors, view.latest() + 1, Long.MAX_VALUE) > 0
            || (view.hidesUndated()
                && clock.countBetween(neighbors, EdgeView.MISSING, EdgeView.MISSING) > 0));
  }

  /** All edges of a split, or of "all", from the side of another view. */
  public EdgeView whole(String split, EdgeView side) {
    return new EdgeView(
        side.relation(),
        side.outward(),
        edgesOf(side.relation()).splits().containsKey(split) ? List.of(split) : null,
        null,
        Long.MAX_VALUE,
        false,
        false,
        null);
  }

  private void checkWeights(String column) {
    Map<String, ColumnType> known = new TreeMap<>();
    graph
        .relations()
        .forEach(
            (relation, edges) -> {
              known.putAll(edges.columns());
              ColumnType type = edges.columns().get(column);
              if (type != null && (type.element() == ElementType.TEXT || type.width() != 1)) {
                throw PlanKey.WEIGHT.refuse(
                    "Column "
                        + Messages.quote(column)
                        + " of "
                        + relation
                        + " is "
                        + type
                        + ", and a weight is one number.");
              }
            });
    PlanKey.WEIGHT.check(() -> Messages.named(known, column, "edge column"));
  }

  /**
   * The plan with the visible splits spelled out, as the graph spells them. Those that {@code
   * --as-of} leaves to the seeds count in the id as a correction instead.
   */
  public PlanSpec resolve(PlanSpec spec) {
    return splits == null || (plan.has(PlanKey.AS_OF) && !plan.has(PlanKey.VISIBLE))
        ? spec
        : spec.with(PlanKey.VISIBLE, splits);
  }

  /** The view that a relation's edges are drawn through. */
  public EdgeView toDraw(Relation relation) {
    String weight =
        plan.find(PlanKey.WEIGHT).filter(edgesOf(relation).columns()::containsKey).orElse(null);
    return view(relation, plan.get(PlanKey.DIRECTION) == Direction.OUT, weight);
  }

  /** The view in which destinations own their edges, whatever their weight. */
  public EdgeView inward(Relation relation) {
    return view(relation, false, null);
  }

  private EdgeView view(Relation relation, boolean outward, @Nullable String weight) {
    Set<String> own = edgesOf(relation).splits().keySet();
    String time =
        clock.columnOf(
            new Part.Edges(relation),
            new Part.Nodes(outward ? relation.destination() : relation.source()));
    return new EdgeView(
        relation,
        outward,
        splits == null || own.isEmpty()
            ? null
            : splits.stream()
                .flatMap(name -> SplitNames.find(own, name).stream())
                .distinct()
                .sorted()
                .toList(),
        time,
        time == null ? Long.MAX_VALUE : clock.latest(),
        time != null && clock.isTemporal(),
        clock.hidesUndated(),
        weight);
  }

  private TypeInfo edgesOf(Relation relation) {
    return new Part.Edges(relation).info(graph);
  }
}
