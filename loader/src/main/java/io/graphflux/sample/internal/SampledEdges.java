package io.graphflux.sample.internal;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.Hop;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;

/** The edges of one relation that a batch has drawn, as local indices, grouped by destination. */
final class SampledEdges {
  /** A run of this length is written for every node, which spares most of them a loop. */
  private static final int RUN = 8;

  final IntList destinations = new IntList();
  final IntList perHop = new IntList();

  private final Relation relation;
  private final SampledNodes sourceNodes;
  private final SampledNodes destinationNodes;
  private final Draws draws = new Draws();

  SampledEdges(Relation relation, SampledNodes sourceNodes, SampledNodes destinationNodes) {
    this.relation = relation;
    this.sourceNodes = sourceNodes;
    this.destinationNodes = destinationNodes;
  }

  IntList sources() {
    return draws.neighbors();
  }

  LongList edgeIds() {
    return draws.edgeIds();
  }

  void start() {
    sources().resize(0);
    edgeIds().resize(0);
    destinations.resize(0);
    perHop.resize(0);
  }

  /** Draws in-edges for the destination type's frontier. */
  void expand(CheckedPlan plan, long batchKey, int hopIndex) {
    int fanout = plan.spec().get(PlanKey.FANOUT).get(hopIndex);
    Hop hop =
        new Hop(
            relation,
            fanout,
            plan.spec().get(PlanKey.REPLACE),
            DrawKeys.ofHop(batchKey, hopIndex, relation),
            plan.needsEdgeIds());
    int first = sources().size();
    draws.counts().resize(0);
    plan.snapshot()
        .draw(
            hop,
            destinationNodes.nodeIds.array(),
            destinationNodes.frontierStart(),
            destinationNodes.frontierEnd(),
            draws);
    int drawn = sources().size() - first;
    sourceNodes.relabel(sources().array(), first, first + drawn);
    repeatDestinations(drawn);
    perHop.add(drawn);
  }

  private void repeatDestinations(int drawn) {
    int[] counts = draws.counts().array();
    int[] target = destinations.reserve(drawn + RUN);
    int at = destinations.size();
    for (int i = 0, nodes = draws.counts().size(), localIndex = destinationNodes.frontierStart();
        i < nodes;
        i++, localIndex++) {
      for (int j = 0; j < RUN; j++) {
        target[at + j] = localIndex;
      }
      for (int j = RUN; j < counts[i]; j++) {
        target[at + j] = localIndex;
      }
      at += counts[i];
    }
    destinations.resize(at);
  }
}
