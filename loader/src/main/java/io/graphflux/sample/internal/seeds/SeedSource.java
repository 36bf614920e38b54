package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A plan's seeds on one graph: nodes, links or whole graphs. Shared by all threads. */
public sealed interface SeedSource permits NodeSeeds, LinkSeeds, GraphSeeds {
  /** One for each type or relation. Positions count on from list to list. */
  List<SeedList> lists();

  default long count() {
    return lists().stream().mapToLong(SeedList::count).sum();
  }

  /** By type, the most seed nodes that one seed brings. */
  default Map<String, Integer> nodesForEach() {
    return lists().stream().collect(Collectors.toMap(list -> list.part().toString(), list -> 1));
  }

  /** The graph's columns that it reads, apart from keys and times. */
  default List<ColumnRef> reads() {
    return List.of();
  }

  /** The plan with nothing left about its seeds that depends on the graph. */
  PlanSpec resolved();

  /** Adds the fields that {@link #start} fills. */
  void addFields(Fields fields, List<String> columns);

  /**
   * Finds the seeds at some positions, which lie list by list, and puts their own fields in the
   * draft.
   */
  Start start(long[] positions, long batchKey, Draft draft);

  default List<String> notices() {
    return List.of();
  }

  /**
   * Where a batch starts.
   *
   * @param nodes by type; one that is absent has no seeds
   * @param spans null unless the plan is temporal
   */
  record Start(
      Map<String, Nodes> nodes,
      Frontier.@Nullable Spans spans,
      Function<EdgeView, Exclusions> excluded) {
    public static final Start NONE = new Start(Map.of(), null);

    public Start(Map<String, Nodes> nodes, Frontier.@Nullable Spans spans) {
      this(nodes, spans, view -> Exclusions.NONE);
    }
  }

  /**
   * The first nodes of a type.
   *
   * @param seedRows in a disjoint batch, the row of the seed that each belongs to
   * @param ptr where each graph starts, if they are the nodes of whole graphs
   */
  record Nodes(int[] ids, int[] seedRows, int @Nullable [] ptr) {
    public static final Nodes NONE = new Nodes(new int[0], new int[0]);

    public Nodes(int[] ids, int[] seedRows) {
      this(ids, seedRows, null);
    }
  }
}
