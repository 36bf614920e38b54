package io.graphflux.sample.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Expansion;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.seeds.SeedSource;
import io.graphflux.sample.internal.subgraph.BothWays;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import io.graphflux.sample.internal.subgraph.Mirror;
import io.graphflux.sample.internal.subgraph.SampledEdges;
import io.graphflux.sample.internal.subgraph.SampledNodes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the samples of any plan on one graph. An instance is one thread's scratch space, and no
 * sample depends on what it made before.
 *
 * <p>As in PyG, a node is expanded once, in the hop after it was first reached. A batch of whole
 * graphs has all their nodes and edges, and no hop.
 */
public final class SampleMaker {
  private final Map<String, SampledNodes> nodes = new LinkedHashMap<>();
  private final Map<Relation, SampledEdges> edges = new HashMap<>();
  private final BothWays bothWays = new BothWays();

  private final FileCheck afterSample;

  /** Makes sure of all that each sample was made of, before it gives the sample. */
  public SampleMaker(GraphInfo graph) {
    this(graph, FileCheck.READ);
  }

  public SampleMaker(GraphInfo graph, FileCheck afterSample) {
    this.afterSample = afterSample;
    graph.nodeTypes().keySet().forEach(type -> nodes.put(type, new SampledNodes()));
  }

  /** One batch's sample, or null if the reservation gave it no block. */
  public @Nullable SampleBlock sample(
      CheckedPlan plan, long epoch, long number, Reservation reservation) {
    return sample(plan, epoch, number, HeldRows.NONE, reservation);
  }

  /** The same without the rows that the trainer holds. */
  public @Nullable SampleBlock sample(
      CheckedPlan plan, long epoch, long number, HeldRows held, Reservation reservation) {
    return plan.snapshot()
        .lifetime()
        .<@Nullable SampleBlock>read(
            afterSample,
            () -> plan.assembly().write(draft(plan, epoch, number), held, reservation));
  }

  private Draft draft(CheckedPlan plan, long epoch, long number) {
    PlanSpec spec = plan.spec();
    long[] positions = plan.seedPositions(epoch, number);
    long batchKey = DrawKeys.ofBatch(spec.get(PlanKey.SEED), epoch, number);
    Draft draft = new Draft(epoch, number, new LongList(positions));
    SeedSource.Start start = plan.seeds().start(positions, batchKey, draft);
    draft.putStart(start);
    nodes.forEach(
        (type, reached) ->
            reached.start(
                start.nodes().getOrDefault(type, SeedSource.Nodes.NONE),
                spec.isDisjoint(),
                (int) new Part.Nodes(type).info(plan.snapshot().info()).count()));
    Map<Relation, Exclusions> excluded = new HashMap<>();
    plan.lanes()
        .forEach(lane -> excluded.put(lane.arrivesAs(), start.excluded().apply(lane.view())));
    Walk walk = new Walk(plan, start.spans(), excluded, draft);
    boolean wholeGraphs = spec.has(PlanKey.GRAPHS);
    if (wholeGraphs) {
      walk.collate();
    } else {
      walk.expand(batchKey);
      walk.putEdges();
    }
    nodes.forEach(
        (type, reached) -> {
          draft.putNodes(
              type,
              reached.nodeIds,
              reached.perHop,
              wholeGraphs ? positions.length : reached.startOf(1));
          if (spec.has(PlanKey.LINKS)) {
            reached.joinEnds(positions.length);
          }
          draft.putSeedRows(type, reached.seedRows);
        });
    String time = plan.clock().column();
    if (time != null && !wholeGraphs) {
      draft.hideUpdatesAfter(
          time,
          plan.clock().latest(),
          start.spans(),
          type -> spec.has(PlanKey.LINKS) ? 0 : nodesOf(type).startOf(1));
    }
    return draft;
  }

  private SampledEdges edgesOf(FollowedRelation lane) {
    return edges.computeIfAbsent(lane.arrivesAs(), this::newEdges);
  }

  private SampledEdges newEdges(Relation relation) {
    return new SampledEdges(nodesOf(relation.source()), nodesOf(relation.destination()));
  }

  private SampledNodes nodesOf(String type) {
    return requireNonNull(nodes.get(type));
  }

  /** The way of one batch from its seeds to its edges. */
  private final class Walk {
    private final CheckedPlan plan;
    private final List<FollowedRelation> lanes;
    private final Frontier.@Nullable Spans spans;

    private final Map<Relation, Exclusions> excluded;

    private final Draft draft;
    private final boolean edgeIds;

    Walk(
        CheckedPlan plan,
        Frontier.@Nullable Spans spans,
        Map<Relation, Exclusions> excluded,
        Draft draft) {
      this.plan = plan;
      this.spans = spans;
      this.excluded = excluded;
      this.draft = draft;
      lanes = plan.lanes();
      edgeIds = plan.assembly().needsEdgeIds();
    }

    void expand(long batchKey) {
      lanes.forEach(lane -> edgesOf(lane).start());
      for (int hop = 0; hop < plan.spec().hops(); hop++) {
        // Only seeds own excluded edges, and only in a disjoint batch is a seed's node met again.
        boolean meetsSeeds = hop == 0 || plan.spec().isDisjoint();
        List<Expansion> draws = new ArrayList<>();
        for (FollowedRelation lane : lanes) {
          edgesOf(lane)
              .nextHop(
                  lane,
                  lane.hop(batchKey, hop, edgeIds),
                  spans,
                  meetsSeeds ? excludedIn(lane) : Exclusions.NONE)
              .ifPresent(draws::add);
        }
        plan.snapshot().draw(draws);
        lanes.forEach(lane -> edgesOf(lane).endHop());
        nodes.values().forEach(SampledNodes::endHop);
      }
    }

    void collate() {
      for (FollowedRelation lane : lanes) {
        if (!edgesOf(lane).collate(lane, edgeIds)) {
          throw new GraphFluxException(
              "The list is damaged: an edge of "
                  + lane.arrivesAs()
                  + " joins two of its graphs. Import the list again.");
        }
        draft.putEdges(lane.arrivesAs(), edgesOf(lane).edges());
      }
    }

    void putEdges() {
      if (!plan.mirrors().isEmpty()) {
        plan.mirrors().forEach(mirror -> draft.putEdges(mirror.relation(), mirrored(mirror)));
        return;
      }
      for (FollowedRelation lane : lanes) {
        if (plan.spec().get(PlanKey.SUBGRAPH) == Subgraph.INDUCED) {
          induce(lane, edgesOf(lane));
        }
        draft.putEdges(lane.arrivesAs(), edgesOf(lane).edges());
      }
    }

    private Draft.Edges mirrored(Mirror mirror) {
      Relation relation = mirror.relation();
      bothWays.start();
      mirror
          .origins()
          .forEach(
              origin -> bothWays.addTurned(edgesOf(origin).edges(), mirror.hasColumnsOf(origin)));
      FollowedRelation own = mirror.own();
      if (own != null) {
        bothWays.add(edgesOf(own).edges());
        if (edgeIds) {
          SampledEdges all = newEdges(relation);
          induce(own, all);
          bothWays.identify(all.edges(), nodesOf(relation.source()));
        }
      }
      return bothWays.finish(relation, nodesOf(relation.destination()));
    }

    private Exclusions excludedIn(FollowedRelation lane) {
      return requireNonNull(excluded.get(lane.arrivesAs()));
    }

    private void induce(FollowedRelation lane, SampledEdges into) {
      into.induce(lane, edgeIds, spans, excludedIn(lane));
    }
  }
}
