package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Expansion;
import io.graphflux.draw.internal.Hop;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.Draw;
import io.graphflux.sample.Sample;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.seeds.SeedSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A subgraph in a thread's scratch space. As in PyG, a node is expanded once, in the hop after it
 * was first reached.
 */
final class GrowingSubgraph implements SubgraphBuilder {
  private final BatchTopology topology;
  private final VisibleGraph graph;
  private final SubgraphScratch scratch;
  private final long @Nullable [] inputIds;

  /** Null while hops can follow. */
  private @Nullable Map<Relation, Draft.Edges> finished;

  private Subgraph kind = Subgraph.DIRECTIONAL;
  private int hops;
  private boolean isHopOpen;

  GrowingSubgraph(
      BatchTopology topology, Map<String, SeedSource.Nodes> seeds, long @Nullable [] inputIds) {
    this.topology = topology;
    this.inputIds = inputIds;
    graph = topology.graph;
    scratch = topology.scratch;
    for (String type : graph.nodeTypes()) {
      scratch
          .nodes(type)
          .start(
              seeds.getOrDefault(type, SeedSource.Nodes.NONE),
              graph.isDisjoint(),
              graph.nodeCount(type));
    }
    graph.relations().forEach(relation -> scratch.edges(relation).start());
  }

  Subgraph kind() {
    return kind;
  }

  @Override
  public void expand(Map<Relation, Draw> draws, long key) {
    endHop();
    openHop();
    draws.keySet().forEach(graph::followed);
    List<Relation> all = List.copyOf(graph.relations());
    for (int first = 0; first < all.size(); first += SubgraphScratch.RELATIONS_AT_ONCE) {
      int end = Math.min(all.size(), first + SubgraphScratch.RELATIONS_AT_ONCE);
      drawTogether(all.subList(first, end), draws, key);
    }
    endHop();
  }

  private void drawTogether(List<Relation> relations, Map<Relation, Draw> draws, long key) {
    // Only seeds own excluded edges, and only in a disjoint batch is a seed's node met again.
    boolean meetsSeeds = hops == 0 || graph.isDisjoint();
    List<Expansion> all = new ArrayList<>();
    for (int i = 0; i < relations.size(); i++) {
      Relation relation = relations.get(i);
      FollowedRelation followed = graph.followed(relation);
      Hop hop = followed.hop(draws.getOrDefault(relation, Draw.upTo(0)), key, topology.edgeIds);
      scratch
          .edges(relation)
          .nextHop(
              followed,
              hop,
              topology.spans(),
              meetsSeeds ? topology.excludedIn(followed) : Exclusions.NONE,
              scratch.counts.get(i))
          .ifPresent(all::add);
    }
    graph.snapshot().draw(all);
    for (int i = 0; i < relations.size(); i++) {
      scratch.edges(relations.get(i)).drawn(scratch.counts.get(i));
    }
  }

  @Override
  public int[] add(String type, int[] nodes, int @Nullable [] rows) {
    openHop();
    topology.check(type, nodes, rows);
    return scratch.nodes(type).add(nodes, rows);
  }

  private void openHop() {
    checkGrowing();
    if (hops == PlanKey.MOST_HOPS) {
      throw new IllegalArgumentException("It makes more than " + PlanKey.MOST_HOPS + " hops.");
    }
    isHopOpen = true;
  }

  @Override
  public void endHop() {
    checkGrowing();
    if (isHopOpen) {
      graph.relations().forEach(relation -> scratch.edges(relation).endHop());
      graph.nodeTypes().forEach(type -> scratch.nodes(type).endHop());
      hops++;
      isHopOpen = false;
    }
  }

  private void checkGrowing() {
    topology.kindOf(this);
    if (finished != null) {
      throw new IllegalArgumentException(
          "It changes a subgraph after induce, makeBidirectional or build.");
    }
  }

  @Override
  public void induce(Draw draw, long key) {
    endHop();
    graph
        .followed()
        .forEach(followed -> induce(followed, draw, key, scratch.edges(followed.arrivesAs())));
    finish(Subgraph.INDUCED);
  }

  private void induce(FollowedRelation followed, Draw draw, long key, SampledEdges into) {
    into.induce(
        followed,
        followed.hop(draw, key, topology.edgeIds),
        topology.spans(),
        topology.excludedIn(followed));
  }

  @Override
  public void makeBidirectional() {
    endHop();
    Map<Relation, Draft.Edges> both = new HashMap<>();
    graph.mirrors().forEach(mirror -> both.put(mirror.relation(), mirrored(mirror)));
    finished = both;
    kind = Subgraph.BIDIRECTIONAL;
  }

  private Draft.Edges mirrored(Mirror mirror) {
    Relation relation = mirror.relation();
    BidirectionalEdges pairs = scratch.bothWays;
    pairs.start();
    mirror
        .origins()
        .forEach(
            origin ->
                pairs.addTurned(
                    scratch.edges(origin.arrivesAs()).edges(), mirror.hasColumnsOf(origin)));
    FollowedRelation own = mirror.own();
    if (own != null) {
      pairs.add(scratch.edges(relation).edges());
      if (topology.edgeIds) {
        SampledEdges all = scratch.newEdges(relation);
        induce(own, Draw.all(), 0, all);
        pairs.identify(all.edges(), scratch.nodes(relation.source()));
      }
    }
    return pairs.finish(relation, scratch.nodes(relation.destination()));
  }

  private Map<Relation, Draft.Edges> finish(Subgraph result) {
    Map<Relation, Draft.Edges> edges = new HashMap<>();
    graph.relations().forEach(relation -> edges.put(relation, scratch.edges(relation).edges()));
    kind = result;
    finished = edges;
    return edges;
  }

  @Override
  public int[] nodes(String type) {
    topology.kindOf(this);
    graph.nodeCount(type);
    return scratch.nodes(type).nodeIds.toArray();
  }

  @Override
  public int[] destinations(Relation relation) {
    return edges(relation).destinations().toArray();
  }

  @Override
  public long[] edgeIds(Relation relation) {
    if (!topology.edgeIds) {
      throw new IllegalArgumentException(
          "It reads edge ids, and has not called SamplerSetup.declareEdgeIds.");
    }
    LongList ids = edges(relation).ids();
    return Arrays.copyOf(ids.array(), ids.size());
  }

  private Draft.Edges edges(Relation relation) {
    topology.kindOf(this);
    return finished == null
        ? scratch.edges(graph.followed(relation).arrivesAs()).edges()
        : Messages.named(finished, relation, "relation");
  }

  @Override
  public Sample build() {
    Map<Relation, Draft.Edges> edges = finished;
    if (edges == null) {
      endHop();
      edges = finish(Subgraph.DIRECTIONAL);
    }
    Map<String, SampledIds.Nodes> nodes = new HashMap<>();
    for (String type : graph.nodeTypes()) {
      SampledNodes reached = scratch.nodes(type);
      nodes.put(type, new SampledIds.Nodes(reached.nodeIds, reached.perHop, reached.seedRows));
    }
    return new Sample(new SampledIds(nodes, edges, inputIds, Map.of(), this));
  }
}
