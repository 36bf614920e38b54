package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Mix;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies a split rule to a relation and its reverse. The caller pins the graph's lifetime. */
final class EdgeDivision {
  private final Graph graph;
  private final Relation relation;
  private final @Nullable Relation reverse;
  private final boolean ownReverse;
  private final Items edges;

  EdgeDivision(Graph graph, Relation relation, Optional<Relation> reverse) {
    this.graph = graph;
    this.relation = relation;
    this.reverse = reverse.filter(other -> !other.equals(relation)).orElse(null);
    ownReverse = reverse.isPresent() && this.reverse == null;
    edges = edgesOf(relation);
  }

  /** Cuts the shuffled pairs of nodes, and each edge goes where its pair does. */
  Graph atRandom(RatioRule ratios, long seed) {
    Pairs pairs = new Pairs(graph, relation, reverse);
    Parts ofPairs =
        ratios.divide(
            new Items(Items.Kind.EDGE, edges.owner(), Frame.of(pairs.count(), Map.of()), Map.of())
                .shuffled(Mix.with(seed, "split edges")));
    return finish(
        Map.of(),
        fill(Parts.USUAL, edges, edge -> ofPairs.of(pairs.of(edge))),
        back -> fill(Parts.USUAL, back, edge -> ofPairs.of(pairs.of(edges.count() + edge))));
  }

  /**
   * Applies a rule to the relation. Its reverse takes the same rule if it can, and else follows.
   */
  Graph by(SplitRule given) {
    SplitRule rule = given.fittedTo(edges);
    Parts parts = rule.divide(edges);
    if (rule instanceof RestRule || rule instanceof RemovalRule) {
      return finish(
          Map.of(),
          parts,
          back ->
              rule instanceof RestRule || rule.appliesTo(back)
                  ? rule.divide(back)
                  : new Parts(List.of(), back.count()));
    }
    boolean coversAll = rule instanceof CutoffRule;
    if (ownReverse && !coversAll) {
      addOwnReverses(parts);
    }
    return finish(
        rule.ends(edges),
        parts,
        back ->
            !(rule instanceof IdRule) && rule.appliesTo(back)
                ? rule.divide(back)
                : following(parts, back, coversAll));
  }

  /** Where only one way of a pair was given a split, the other way joins it. */
  private void addOwnReverses(Parts parts) {
    Pairs pairs = new Pairs(graph, relation, null);
    short[][] latest = latest(parts, pairs);
    for (int edge = 0; edge < edges.count(); edge++) {
      if (latest[pairs.way(edge)][pairs.of(edge)] == Parts.NONE) {
        parts.put(edge, latest[1 - pairs.way(edge)][pairs.of(edge)]);
      }
    }
  }

  private Parts following(Parts parts, Items back, boolean coversAll) {
    Pairs pairs = new Pairs(graph, relation, reverse);
    short[][] latest = latest(parts, pairs);
    BitSet joined = new BitSet();
    IntStream.range(0, edges.count()).map(pairs::of).forEach(joined::set);
    return fill(
        parts.names(),
        back,
        edge -> {
          int way = pairs.way(edges.count() + edge);
          int pair = pairs.of(edges.count() + edge);
          // With no time and no edge of its pair to follow, an edge was always there.
          return coversAll && latest[way][pair] == Parts.NONE
              ? (joined.get(pair) ? latest[1 - way][pair] : 0)
              : latest[way][pair];
        });
  }

  /** By way and pair, the last split that has an edge of the relation. */
  private short[][] latest(Parts parts, Pairs pairs) {
    short[][] latest = new short[2][pairs.count()];
    for (short[] way : latest) {
      Arrays.fill(way, (short) Parts.NONE);
    }
    for (int edge = 0; edge < edges.count(); edge++) {
      short[] way = latest[pairs.way(edge)];
      way[pairs.of(edge)] = (short) Math.max(way[pairs.of(edge)], parts.of(edge));
    }
    return latest;
  }

  private Graph finish(
      Map<String, SplitEnd> ends, Parts parts, Function<Items, Parts> divideReverse) {
    GraphBuilder builder = graph.toBuilder();
    if (reverse == null) {
      put(builder, relation, parts, ends);
    } else {
      Parts backParts = divideReverse.apply(edgesOf(reverse));
      put(builder, relation, parts.alsoNaming(backParts.names()), ends);
      put(builder, reverse, backParts.alsoNaming(parts.names()), ends);
    }
    return builder.build();
  }

  private void put(GraphBuilder builder, Relation owner, Parts parts, Map<String, SplitEnd> ends) {
    Items items = edgesOf(owner);
    Map<String, Column> splits = parts.disjointlyOver(items);
    builder
        .splits(owner, splits)
        .splitEnds(owner, Parts.ends(items, graph.edgeSet(owner).splitEnds(), splits, ends));
  }

  private Items edgesOf(Relation owner) {
    EdgeSet set = graph.edgeSet(owner);
    return new Items(Items.Kind.EDGE, owner.toString(), set.columns(), set.splits());
  }

  private static Parts fill(List<String> names, Items items, IntUnaryOperator partOf) {
    Parts parts = new Parts(names, items.count());
    for (int item = 0; item < items.count(); item++) {
      parts.put(item, partOf.applyAsInt(item));
    }
    return parts;
  }
}
