package io.graphflux.sample.internal;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Direction;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which edges of each relation a plan may see, and how it weighs them. */
final class Sight {
  private final PlanSpec plan;
  private final GraphInfo graph;
  private final Clock clock;

  /** Null where all splits are visible. */
  private final @Nullable List<String> splits;

  /** For a plan whose seeds are resolved. */
  Sight(PlanSpec plan, GraphInfo graph, Clock clock) {
    this.plan = plan;
    this.graph = graph;
    this.clock = clock;
    List<String> stored =
        graph.relations().values().stream()
            .flatMap(edges -> edges.splits().keySet().stream())
            .distinct()
            .toList();
    if (plan.has(PlanKey.VISIBLE)) {
      splits = chosen(plan.get(PlanKey.VISIBLE), stored);
    } else {
      splits =
          stored.isEmpty() || plan.has(PlanKey.AS_OF) || plan.has(PlanKey.GRAPHS)
              ? null
              : bySeeds(stored);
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
    String seeds =
        plan.has(PlanKey.LINKS) ? plan.find(PlanKey.SEEDS).orElse("").toLowerCase(Locale.ROOT) : "";
    if (!List.of(Names.TRAIN, Names.VAL, Names.TEST).contains(seeds)
        || SplitNames.find(stored, Names.TRAIN).isEmpty()) {
      throw PlanKey.VISIBLE.refuse(
          "The graph's edges are split into "
              + Messages.list(stored)
              + ", so say which of them the plan may see, as in --visible "
              + Messages.printable(stored.get(0))
              + " or --visible all, or give a time with --as-of.");
    }
    return Stream.of(Names.TRAIN, Names.VAL)
        .limit(seeds.equals(Names.TEST) ? 2 : 1)
        .flatMap(name -> SplitNames.find(stored, name).stream())
        .toList();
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

  /** The plan with the visible splits spelled out, as the graph spells them. */
  PlanSpec resolve(PlanSpec spec) {
    return splits == null ? spec : spec.with(PlanKey.VISIBLE, splits);
  }

  /** The view that a relation's edges are drawn through. */
  EdgeView toDraw(Relation relation) {
    String weight =
        plan.find(PlanKey.WEIGHT).filter(edgesOf(relation).columns()::containsKey).orElse(null);
    return view(relation, plan.get(PlanKey.DIRECTION) == Direction.OUT, weight);
  }

  /** The view in which destinations own their edges, whatever their weight. */
  EdgeView inward(Relation relation) {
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
        false,
        weight);
  }

  private TypeInfo edgesOf(Relation relation) {
    return new Part.Edges(relation).info(graph);
  }
}
