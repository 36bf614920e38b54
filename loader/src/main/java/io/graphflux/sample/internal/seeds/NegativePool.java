package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.LocalCandidates;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one type from which negatives are drawn. On a list of graphs, each link has those of
 * its own graph.
 */
final class NegativePool {
  private final Snapshot snapshot;
  private final String linkSourceType;
  private final String type;
  private final boolean hidesUndated;

  /** The column that says from when a node exists, unless all always do. */
  private final @Nullable String time;

  /** Null unless a node counts once for each of its in-edges. */
  private final @Nullable Neighborhoods inEdges;

  /** By node id; null unless nodes are drawn by weight. */
  private final double @Nullable [] weights;

  /** Null where each graph of a list has its own. */
  private final @Nullable Candidates ofAll;

  /** The nodes of a graph, as a seed that sees up to some time finds them. */
  private record Range(int start, int end, long latest) {}

  NegativePool(
      LinkList links,
      String type,
      @Nullable Neighborhoods inEdges,
      double @Nullable [] weights,
      Snapshot snapshot,
      Clock clock,
      Corrections corrections) {
    this.snapshot = snapshot;
    this.type = type;
    this.inEdges = inEdges;
    this.weights = weights;
    linkSourceType = links.relation().source();
    hidesUndated = clock.hidesUndated();
    time =
        links.resolved().has(PlanKey.FUTURE_NEGATIVES)
            ? null
            : clock.columnOf(new Part.Nodes(type));
    if (corrections.areOn() && snapshot.info().graphs().count() > 1) {
      corrections.add(Correction.OWN_GRAPH);
      ofAll = null;
    } else {
      ofAll =
          inEdges == null
              ? weighted(snapshot.nodes(type, time, hidesUndated), weights)
              : inEdges.ownersByDegree(time);
    }
  }

  private static Candidates weighted(Candidates nodes, double @Nullable [] weights) {
    return weights == null ? nodes : new WeightedCandidates(nodes, weights);
  }

  /** What {@link #of} gives for all links whose candidates differ only by their time, if any. */
  @Nullable Candidates ofAll() {
    return ofAll;
  }

  /** For each link, given its source and the last time that it sees. */
  Candidates[] of(int[] sources, long[] latest) {
    Candidates[] pools = new Candidates[sources.length];
    if (ofAll != null) {
      Candidates all = ofAll;
      Arrays.setAll(pools, row -> all.seenBy(row, latest[row]));
      return pools;
    }
    int[] ranges = snapshot.nodeRanges(type, graphsOf(sources));
    Map<Range, Candidates> made = new HashMap<>();
    Arrays.setAll(
        pools,
        i ->
            made.computeIfAbsent(
                new Range(ranges[2 * i], ranges[2 * i + 1], inEdges == null ? 0 : latest[i]),
                range -> weighted(within(range), weights)));
    return pools;
  }

  /** One binary search for each node, all in step. */
  private long[] graphsOf(int[] nodes) {
    long last = snapshot.info().graphs().count() - 1;
    long[] graphs = new long[nodes.length];
    long[] tried = new long[nodes.length];
    for (long step = Long.highestOneBit(last); step > 0; step >>= 1) {
      for (int i = 0; i < nodes.length; i++) {
        tried[i] = Math.min(graphs[i] + step, last);
      }
      int[] ranges = snapshot.nodeRanges(linkSourceType, tried);
      for (int i = 0; i < nodes.length; i++) {
        graphs[i] = ranges[2 * i] <= nodes[i] ? tried[i] : graphs[i];
      }
    }
    return graphs;
  }

  private Candidates within(Range range) {
    if (time == null && inEdges == null) {
      return LocalCandidates.of(
          null, false, range.end - range.start, rank -> range.start + rank, null);
    }
    int[] nodes = IntStream.range(range.start, range.end).toArray();
    int[] places = inEdges == null ? nodes : byDegree(inEdges, nodes, range.latest);
    long[] times =
        time == null
            ? null
            : snapshot.integers(new ColumnRef(new Part.Nodes(type), time), new IntList(nodes));
    return LocalCandidates.of(
        times == null ? null : node -> times[(int) node - range.start],
        hidesUndated,
        places.length,
        rank -> places[(int) rank],
        null);
  }

  private static int[] byDegree(Neighborhoods edges, int[] nodes, long latest) {
    Frontier.Spans past = new Frontier.Spans(new long[] {Long.MIN_VALUE}, new long[] {latest});
    Draws all = new Draws();
    edges.draw(
        Hop.all(false), new Frontier(nodes, null, 0, nodes.length, past, Exclusions.NONE), all);
    return IntStream.range(0, nodes.length)
        .flatMap(i -> IntStream.generate(() -> nodes[i]).limit(all.counts().get(i)))
        .toArray();
  }
}
