package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.Draw;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.Topology;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.seeds.SeedSource;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Topology} that one batch's sampler sees. It checks each id and row that the sampler
 * gives it.
 */
public final class BatchTopology implements Topology {
  final VisibleGraph graph;
  final SubgraphScratch scratch;
  final boolean edgeIds;
  private final SeedSource.Start start;
  private final int rowCount;
  private final Map<Relation, Exclusions> excluded = new HashMap<>();
  private @Nullable GrowingSubgraph current;

  /** {@code edgeIds} is whether a subgraph keeps the ids of its edges. */
  public BatchTopology(
      VisibleGraph graph, SubgraphScratch scratch, SeedSource.Start start, boolean edgeIds) {
    this.graph = graph;
    this.scratch = scratch;
    this.start = start;
    this.edgeIds = edgeIds;
    int seeds = 0;
    for (SeedSource.Nodes nodes : start.nodes().values()) {
      seeds += nodes.ids().length;
    }
    rowCount = seeds;
  }

  @Override
  public List<String> nodeTypes() {
    return graph.nodeTypes();
  }

  @Override
  public List<Relation> relations() {
    return List.copyOf(graph.relations());
  }

  @Override
  public int nodeCount(String type) {
    return graph.nodeCount(type);
  }

  @Override
  public long edgeCount(Relation relation) {
    return graph.edgeCount(relation);
  }

  @Override
  public Neighbors neighbors(
      Relation relation, int[] nodes, int @Nullable [] rows, Draw draw, long key) {
    FollowedRelation followed = graph.followed(relation);
    Draws drawn = draw(followed, followed.hop(draw, key, draw.edgeIds()), nodes, rows);
    return new Neighbors(
        drawn.counts().toArray(),
        drawn.neighbors().toArray(),
        Arrays.copyOf(drawn.edgeIds().array(), drawn.edgeIds().size()));
  }

  @Override
  public int[] degrees(Relation relation, int[] nodes, int @Nullable [] rows) {
    return draw(graph.followed(relation), new Hop(-1, Hop.Method.COUNT, 0, false), nodes, rows)
        .counts()
        .toArray();
  }

  private Draws draw(FollowedRelation followed, Hop hop, int[] nodes, int @Nullable [] rows) {
    check(followed.view().ownerType(), nodes, rows);
    Draws draws = scratch.draws;
    draws.counts().resize(0);
    draws.neighbors().resize(0);
    draws.edgeIds().resize(0);
    if (nodes.length > 0) {
      followed
          .edges()
          .draw(
              hop,
              new Frontier(nodes, rows, 0, nodes.length, spans(), excludedIn(followed)),
              draws);
    }
    return draws;
  }

  @Override
  public boolean[] areLinked(
      Relation relation, int[] nodes, int @Nullable [] rows, int[] neighbors) {
    FollowedRelation followed = graph.followed(relation);
    check(relation.destination(), nodes, rows);
    check(relation.source(), neighbors, rows == null ? new int[nodes.length] : rows);
    long[] latest = new long[nodes.length];
    Arrays.setAll(latest, i -> latestOf(rows == null ? 0 : rows[i]));
    Exclusions hidden = excludedIn(followed);
    IntList others = new IntList();
    BitSet always = new BitSet();
    for (int i = 0; !hidden.isEmpty() && i < nodes.length; i++) {
      int row = rows == null ? 0 : rows[i];
      hidden.neighborsOf(nodes[i], row, others);
      if (Arrays.binarySearch(others.array(), 0, others.size(), neighbors[i]) >= 0) {
        // Of a pair that is to be predicted at a time, only the edges before that time are visible.
        always.set(i, hidden.earliest(row) == Long.MIN_VALUE);
        latest[i] = Math.min(latest[i], hidden.earliest(row) - 1);
      }
    }
    boolean[] linked = followed.edges().test(nodes, neighbors, latest);
    always.stream().forEach(i -> linked[i] = false);
    return linked;
  }

  @Override
  public int[] visibleNodes(String type) {
    if (graph.clock().isTemporal()) {
      throw PlanKey.TIME.refuse("The sampler lists all nodes, but each seed sees others.");
    }
    Candidates existing = graph.existing(type);
    int[] nodes = new int[(int) existing.countUpTo(graph.clock().latest())];
    Arrays.setAll(nodes, existing::nodeAt);
    Arrays.sort(nodes);
    return nodes;
  }

  @Override
  public int[] randomNodes(String type, int[] rows, int perRow, long key) {
    checkRows(rows);
    Candidates existing = graph.existing(type);
    int[] nodes = new int[Math.multiplyExact(rows.length, perRow)];
    for (int i = 0, at = 0; i < rows.length; i++) {
      long count = existing.countUpTo(latestOf(rows[i]));
      for (int end = at + perRow; at < end; at++) {
        nodes[at] = count == 0 ? -1 : existing.nodeAt(Mix.below(key, at, count));
      }
    }
    return nodes;
  }

  @Override
  public SubgraphBuilder startSubgraph() {
    current = new GrowingSubgraph(this, start.nodes(), null);
    return current;
  }

  @Override
  public SubgraphBuilder startSubgraph(Map<String, int[]> seeds, long[] inputIds) {
    if (!start.nodes().isEmpty() || graph.isDisjoint()) {
      throw new IllegalArgumentException(
          "The plan gives the seeds. To pick them, call SamplerSetup.batchOwnItems.");
    }
    Map<String, SeedSource.Nodes> nodes = new HashMap<>();
    seeds.forEach(
        (type, ids) -> {
          graph.checkNodes(type, ids);
          nodes.put(type, new SeedSource.Nodes(ids, new int[0]));
        });
    current = new GrowingSubgraph(this, nodes, inputIds.clone());
    return current;
  }

  /**
   * The kind of edges of a sample that a builder made, if that is still the latest of this batch.
   */
  public Subgraph kindOf(SubgraphBuilder builder) {
    if (current == null || !current.equals(builder)) {
      throw new IllegalArgumentException(
          "It uses a builder, or its sample, that is of another batch or was followed by another.");
    }
    return current.kind();
  }

  Frontier.@Nullable Spans spans() {
    return start.spans();
  }

  Exclusions excludedIn(FollowedRelation followed) {
    return excluded.computeIfAbsent(
        followed.view().relation(), absent -> start.excluded().apply(followed.view()));
  }

  private long latestOf(int row) {
    Frontier.Spans spans = start.spans();
    return spans == null ? graph.clock().latest() : spans.latest()[row];
  }

  void check(String type, int[] nodes, int @Nullable [] rows) {
    graph.checkNodes(type, nodes);
    if (rows == null ? graph.isDisjoint() : rows.length != nodes.length) {
      throw new IllegalArgumentException(
          "It must give a seed's row for each of its " + nodes.length + " nodes.");
    }
    if (rows != null) {
      checkRows(rows);
    }
  }

  /** Where all seeds share a subgraph, a row only keys the draws, and may be any number. */
  private void checkRows(int[] rows) {
    int outside = graph.isDisjoint() ? VisibleGraph.firstOutside(rows, rowCount) : -1;
    if (outside >= 0) {
      throw new IllegalArgumentException(
          "It has the row " + rows[outside] + ", but the batch has " + rowCount + " seed nodes.");
    }
  }
}
