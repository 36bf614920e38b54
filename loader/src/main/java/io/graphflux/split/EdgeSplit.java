package io.graphflux.split;

import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A rule that gives a relation's edges disjoint splits, and its reverse relation splits of the same
 * names. Immutable. To keep the result: {@code Store.update(path, split::applyTo)}.
 */
public final class EdgeSplit {
  private final SplitRule rule;
  private final long seed;
  private final @Nullable Relation relation;
  private final @Nullable Relation reverse;

  private EdgeSplit(
      SplitRule rule, long seed, @Nullable Relation relation, @Nullable Relation reverse) {
    this.rule = rule;
    this.seed = seed;
    this.relation = relation;
    this.reverse = reverse;
  }

  /**
   * Cuts the n shuffled pairs of nodes that have an edge at ⌊n·train⌋ and ⌊n·(train + val)⌋. The
   * rest are test. All of a pair's edges, parallel or reverse, go where it does.
   */
  public static EdgeSplit byRatio(double train, double val) {
    return new EdgeSplit(new RatioRule(train, val), 0, null, null);
  }

  /**
   * Applies a rule to the edges. A reverse relation that has the rule's column is split by its own
   * values. In any other, an edge joins the last split that has an edge the other way.
   */
  public static EdgeSplit of(SplitBy rule) {
    return new EdgeSplit(rule.rule(), 0, null, null);
  }

  /** The relation to split; by default the only one. */
  public EdgeSplit relation(Relation links) {
    return new EdgeSplit(rule, seed, links, reverse);
  }

  /**
   * The relation that holds the edges the other way round. By default it is the one whose name
   * differs by {@code rev_}; else, within one node type, the relation itself; else the only one
   * that runs the other way with as many edges.
   */
  public EdgeSplit reverse(Relation other) {
    return new EdgeSplit(rule, seed, relation, other);
  }

  /** The seed of the shuffle; 0 by default. */
  public EdgeSplit seed(long newSeed) {
    return new EdgeSplit(rule, newSeed, relation, reverse);
  }

  /**
   * The graph with the splits added or replaced, as by {@link Graph#toBuilder}.
   *
   * @throws IllegalArgumentException if a new split overlaps one that stays
   */
  public Graph applyTo(Graph graph) {
    GraphInfo info = graph.info();
    Relation links =
        relation == null ? Messages.only(info.relations().keySet(), "relation") : relation;
    Optional<Relation> back =
        reverse == null
            ? Relations.reverse(info, links)
            : Optional.of(Relations.reverse(info, links, reverse.toString()));
    EdgeDivision division = new EdgeDivision(graph, links, back);
    return graph
        .lifetime()
        .pinned(
            () ->
                rule instanceof RatioRule ratios
                    ? division.atRandom(ratios, seed)
                    : division.by(rule));
  }
}
