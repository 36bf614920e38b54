package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Relations;
import io.graphflux.sample.Draw;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.visibility.Clock;
import org.jspecify.annotations.Nullable;

/** One relation as a plan follows it. Its edges are prepared when they are first asked for. */
public final class FollowedRelation {
  private final EdgeView view;
  private final Snapshot snapshot;
  private final Clock clock;
  private final int laborCandidates;
  private volatile @Nullable Neighborhoods edges;

  FollowedRelation(EdgeView view, Snapshot snapshot, Clock clock, int laborCandidates) {
    this.view = view;
    this.snapshot = snapshot;
    this.clock = clock;
    this.laborCandidates = laborCandidates;
  }

  public EdgeView view() {
    return view;
  }

  /** Its name in the batch, in which neighbours are sources and owners destinations. */
  public Relation arrivesAs() {
    return view.outward() ? Relations.turned(view.relation()) : view.relation();
  }

  public Neighborhoods edges() {
    Neighborhoods known = edges;
    if (known == null) {
      known =
          view.weight() == null
              ? snapshot.open(view)
              : PlanKey.WEIGHT.check(() -> snapshot.open(view));
      known = known.datedBy(clock.column(), clock.latest());
      edges = known;
    }
    return known;
  }

  /** The same relation, with the edges of weight 0 too. */
  FollowedRelation unweighted() {
    return view.weight() == null
        ? this
        : new FollowedRelation(view.unweighted(), snapshot, clock, laborCandidates);
  }

  public Hop hop(Draw draw, long hopKey, boolean edgeIds) {
    Hop.Method method =
        switch (draw.method()) {
          case WITHOUT_REPLACEMENT -> Hop.Method.WITHOUT_REPLACEMENT;
          case WITH_REPLACEMENT -> Hop.Method.WITH_REPLACEMENT;
          case LABOR -> Hop.Method.LABOR;
          case MOST_RECENT ->
              view.byTime() ? Hop.Method.MOST_RECENT : Hop.Method.WITHOUT_REPLACEMENT;
        };
    if (view.weight() != null
        && (draw.method() == Draw.Method.LABOR || draw.method() == Draw.Method.MOST_RECENT)) {
      throw PlanKey.WEIGHT.refuse(
          "The sampler draws by " + draw.method() + ", which takes no weights.");
    }
    if (method == Hop.Method.LABOR) {
      long key = DrawKeys.ofSharedHop(hopKey, view.neighborType());
      return new Hop(draw.count(), method, key, edgeIds, laborCandidates);
    }
    return new Hop(draw.count(), method, DrawKeys.ofRelation(hopKey, view.relation()), edgeIds);
  }
}
