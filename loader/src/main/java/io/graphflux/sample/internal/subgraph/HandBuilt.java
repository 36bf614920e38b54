package io.graphflux.sample.internal.subgraph;

import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.internal.gather.Draft;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks a sample that a user made with {@code Sample.builder()}. */
public final class HandBuilt {
  private static final Draft.Edges NO_EDGES =
      new Draft.Edges(new IntList(), new IntList(), new LongList(), new IntList());

  private HandBuilt() {}

  /** Checks the parts against each other. */
  public static SampledIds of(
      Map<String, SampledIds.Nodes> nodes,
      Map<Relation, Draft.Edges> edges,
      Map<Relation, long[]> edgeIds,
      long @Nullable [] inputIds) {
    nodes.forEach(
        (type, given) ->
            checkCounts(type, given.counts(), given.ids().size(), given.counts().size() > 1));
    Map<Relation, Draft.Edges> all = new HashMap<>(edges);
    edgeIds.keySet().forEach(relation -> all.putIfAbsent(relation, NO_EDGES));
    all.replaceAll((relation, given) -> checked(relation, given, edgeIds.get(relation), nodes));
    return new SampledIds(Map.copyOf(nodes), all, inputIds, Map.of(), null);
  }

  /** Whether a sample gives ids for the edges of any relation, even for none. */
  public static boolean hasEdgeIds(SampledIds sample) {
    return sample.edges().values().stream().anyMatch(edges -> edges.rows().mayHaveGaps());
  }

  private static Draft.Edges checked(
      Relation relation,
      Draft.Edges given,
      long @Nullable [] ids,
      Map<String, SampledIds.Nodes> nodes) {
    int count = given.sources().size();
    int idCount = ids == null ? count : ids.length;
    if (given.destinations().size() != count || idCount != count) {
      throw new IllegalArgumentException(
          "The row, col and edge ids of "
              + relation
              + " must have one length, not "
              + count
              + ", "
              + given.destinations().size()
              + " and "
              + idCount
              + ".");
    }
    checkCounts(relation, given.perHop(), count, given.perHop().size() > 0);

    checkEnds(relation, "row", given.sources(), relation.source(), nodes);
    checkEnds(relation, "col", given.destinations(), relation.destination(), nodes);
    return ids == null
        ? given
        : new Draft.Edges(
            given.sources(),
            given.destinations(),
            new LongList(ids),
            new Draft.Gather(new LongList(ids), true),
            given.perHop());
  }

  /**
   * The sample with every type and relation of its graph, and counts for all hops, if its ids are
   * the graph's.
   */
  public static SampledIds fit(
      SampledIds sample, VisibleGraph graph, Predicate<Relation> needsEdgeIds) {
    sample.nodes().keySet().forEach(graph::nodeCount);
    sample.edges().keySet().forEach(graph::followed);
    int hops = hops(sample);
    Map<String, SampledIds.Nodes> nodes = new HashMap<>();
    for (String type : graph.nodeTypes()) {
      SampledIds.Nodes given = sample.nodes().getOrDefault(type, SampledIds.Nodes.NONE);
      graph.checkNodes(type, given.ids().array());
      nodes.put(
          type,
          new SampledIds.Nodes(
              given.ids(), padded(given.counts(), hops + 1, given.ids().size()), given.seedRows()));
    }
    Map<Relation, Draft.Edges> edges = new HashMap<>();
    for (Relation relation : graph.relations()) {
      Draft.Edges given = sample.edges().getOrDefault(relation, NO_EDGES);
      if (given.ids().size() != given.sources().size() && needsEdgeIds.test(relation)) {
        throw new IllegalArgumentException(
            "It has no edge ids of "
                + relation
                + ". Give them, or leave e_id and edge columns out of the plan.");
      }
      checkEdgeIds(relation, given.ids(), graph.edgeCount(relation));
      edges.put(
          relation,
          new Draft.Edges(
              given.sources(),
              given.destinations(),
              given.ids(),
              given.rows(),
              padded(given.perHop(), hops, given.sources().size())));
    }
    return new SampledIds(nodes, edges, sample.inputIds(), sample.fields(), null);
  }

  /** The most hops that any count tells of, and at least one if there is more than seeds. */
  private static int hops(SampledIds sample) {
    Collection<SampledIds.Nodes> nodes = sample.nodes().values();
    Collection<Draft.Edges> edges = sample.edges().values();
    boolean onlySeeds =
        nodes.stream().allMatch(given -> given.seeds() == given.ids().size())
            && edges.stream().allMatch(given -> given.sources().size() == 0);
    return IntStream.concat(
            nodes.stream().mapToInt(given -> given.counts().size() - 1),
            edges.stream().mapToInt(given -> given.perHop().size()))
        .reduce(onlySeeds ? 0 : 1, Math::max);
  }

  private static void checkEdgeIds(Relation relation, LongList ids, long count) {
    for (int i = 0; i < ids.size(); i++) {
      if (ids.get(i) < -1 || ids.get(i) >= count) {
        throw new IllegalArgumentException(
            "It has edge id " + ids.get(i) + ", but " + relation + " has " + count + " edges.");
      }
    }
  }

  /** Counts by hop at full length, with any rows that they leave out in the last. */
  private static IntList padded(IntList counts, int length, int rows) {
    int[] full = Arrays.copyOf(counts.toArray(), length);
    if (length > 0) {
      full[length - 1] += rows - Arrays.stream(full).sum();
    }
    return new IntList(full);
  }

  private static void checkEnds(
      Relation relation,
      String name,
      IntList ends,
      String type,
      Map<String, SampledIds.Nodes> nodes) {
    int count = nodes.getOrDefault(type, SampledIds.Nodes.NONE).ids().size();
    for (int edge = 0; edge < ends.size(); edge++) {
      if (ends.get(edge) < 0 || ends.get(edge) >= count) {
        throw new IllegalArgumentException(
            "The "
                + name
                + " of "
                + relation
                + " has "
                + ends.get(edge)
                + " at "
                + edge
                + ", but the sample has "
                + count
                + " nodes of type "
                + Messages.quote(type)
                + ". Give positions among them, not node ids.");
      }
    }
  }

  private static void checkCounts(Object owner, IntList counts, int rows, boolean coverAll) {
    int[] all = counts.toArray();
    long sum = Arrays.stream(all).asLongStream().sum();
    if (Arrays.stream(all).anyMatch(count -> count < 0) || (coverAll ? sum != rows : sum > rows)) {
      throw new IllegalArgumentException(
          "The counts "
              + Arrays.toString(all)
              + " of "
              + Messages.quote(owner)
              + " do not fit its "
              + rows
              + " rows.");
    }
  }
}
