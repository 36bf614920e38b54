package io.graphflux.sample.internal.visibility;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import java.util.List;
import java.util.Optional;

/**
 * Hides the links that a batch is to predict, and their reverses, from its message-passing edges.
 */
public final class Supervision {
  private final PlanSpec plan;
  private final Relation relation;
  private final Optional<Relation> reverse;

  /** The reverse; or if it is not known, each relation that could be it. */
  private final List<Relation> mayBeReverse;

  public Supervision(PlanSpec plan, GraphInfo graph, Relation relation, Corrections corrections) {
    this.plan = plan;
    this.relation = relation;

    reverse = reverseOf(plan, graph, relation);
    mayBeReverse =
        reverse.isPresent() || !corrections.areOn()
            ? reverse.stream().toList()
            : graph.relations().keySet().stream()
                .filter(other -> Relations.runsOpposite(relation, other))
                .filter(other -> !graph.relations().containsKey(Relations.turned(other)))
                .toList();
    if (reverse.isEmpty() && !mayBeReverse.isEmpty() && !plan.has(PlanKey.KEEP_SUPERVISION)) {
      corrections.add(Correction.ANY_REVERSE);
    }
  }

  /** Any relation's reverse, where a link plan may name that of its own. */
  public static Optional<Relation> reverseOf(PlanSpec plan, GraphInfo graph, Relation relation) {
    if (plan.has(PlanKey.REVERSE)) {
      Relation links = Relations.named(graph, plan.only(PlanKey.LINKS));
      Relation named =
          PlanKey.REVERSE.check(() -> Relations.reverse(graph, links, plan.get(PlanKey.REVERSE)));
      if (relation.equals(links) || relation.equals(named)) {
        return Optional.of(relation.equals(links) ? named : links);
      }
    }
    return Relations.reverse(graph, relation);
  }

  public PlanSpec resolve(PlanSpec spec) {
    return spec.has(PlanKey.REVERSE)
        ? spec.with(PlanKey.REVERSE, reverse.orElseThrow().toString())
        : spec;
  }

  /** Tells of a reverse that is a guess. */
  public Optional<String> notice() {
    if (plan.has(PlanKey.REVERSE)
        || plan.has(PlanKey.KEEP_SUPERVISION)
        || mayBeReverse.isEmpty()
        || relation.source().equals(relation.destination())
        || mayBeReverse.contains(Relations.turned(relation))) {
      return Optional.empty();
    }
    return Optional.of(
        Messages.list(mayBeReverse)
            + (mayBeReverse.size() == 1 ? " is" : " are")
            + " taken as the reverse of "
            + relation
            + ". If it is another, pass "
            + Setting.REVERSE
            + ".");
  }

  /** The pairs that a view must not show of these links, as owner and neighbour. */
  public List<Exclusions.Pairs> hiddenIn(EdgeView view, int[] sources, int[] destinations) {
    boolean forward = view.relation().equals(relation);
    boolean backward = mayBeReverse.contains(view.relation());
    if (plan.has(PlanKey.KEEP_SUPERVISION) || !(forward || backward)) {
      return List.of();
    }
    Exclusions.Pairs atSource = new Exclusions.Pairs(sources, destinations);
    Exclusions.Pairs atDestination = new Exclusions.Pairs(destinations, sources);
    return relation.source().equals(relation.destination())
        ? List.of(atSource, atDestination)
        : List.of(view.ownerType().equals(relation.source()) ? atSource : atDestination);
  }
}
