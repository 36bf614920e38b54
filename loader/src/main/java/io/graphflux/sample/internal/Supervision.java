package io.graphflux.sample.internal;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.Optional;

/** Keeps the links that a batch is to predict out of its edges, both ways. */
final class Supervision {
  private final PlanSpec plan;
  private final GraphInfo graph;
  private final Relation relation;
  private final Optional<Relation> reverse;
  private final Clock clock;

  Supervision(PlanSpec plan, GraphInfo graph, Relation relation, Clock clock) {
    this.plan = plan;
    this.graph = graph;
    this.relation = relation;
    this.clock = clock;
    reverse = reverseOf(plan, graph, relation);
  }

  /** Any relation's reverse, where a link plan may name that of its own. */
  static Optional<Relation> reverseOf(PlanSpec plan, GraphInfo graph, Relation relation) {
    if (plan.has(PlanKey.REVERSE)) {
      Relation links = Relations.named(graph, plan.get(PlanKey.LINKS));
      Relation named =
          PlanKey.REVERSE.check(() -> Relations.reverse(graph, links, plan.get(PlanKey.REVERSE)));
      if (relation.equals(links) || relation.equals(named)) {
        return Optional.of(relation.equals(links) ? named : links);
      }
    }
    return Relations.reverse(graph, relation);
  }

  PlanSpec resolve(PlanSpec spec) {
    return spec.has(PlanKey.REVERSE)
        ? spec.with(PlanKey.REVERSE, reverse.orElseThrow().toString())
        : spec;
  }

  /** Tells of a reverse that is a guess, or that may have been missed. */
  Optional<String> notice() {
    List<Relation> opposite =
        graph.relations().keySet().stream()
            .filter(other -> Relations.runsOpposite(relation, other))
            .toList();
    if (plan.has(PlanKey.REVERSE)
        || plan.has(PlanKey.KEEP_SUPERVISION)
        || opposite.isEmpty()
        || opposite.contains(Relations.turned(relation))) {
      return Optional.empty();
    }
    return Optional.of(
        reverse
            .map(
                guess ->
                    guess
                        + " is taken as the reverse of "
                        + relation
                        + ". If it is another, pass --reverse.")
            .orElse(
                "No relation is taken as the reverse of "
                    + relation
                    + ". If one of "
                    + Messages.list(opposite)
                    + " is, pass --reverse, or batches show the links that they are to predict."));
  }

  Exclusions hiddenIn(EdgeView view, LinkList.Links links) {
    boolean forward = view.relation().equals(relation);
    boolean backward = reverse.filter(view.relation()::equals).isPresent();
    if (plan.has(PlanKey.KEEP_SUPERVISION) || !(forward || backward)) {
      return Exclusions.NONE;
    }
    Exclusions.Pairs atSource = new Exclusions.Pairs(links.sources(), links.destinations());
    Exclusions.Pairs atDestination = new Exclusions.Pairs(links.destinations(), links.sources());
    List<Exclusions.Pairs> hidden =
        relation.source().equals(relation.destination())
            ? List.of(atSource, atDestination)
            : List.of(view.ownerType().equals(relation.source()) ? atSource : atDestination);
    if (!clock.isTemporal()) {
      return Exclusions.ofBatch(hidden);
    }
    return Exclusions.ofEachSeed(
        hidden, clock.columnOf(new Part.Edges(view.relation())) == null ? null : links.times());
  }
}
