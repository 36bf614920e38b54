package io.graphflux.sample.internal.subgraph;

import io.graphflux.frame.Column;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of a user's sample, which agree with each other. */
public record GivenSample(
    Map<String, Nodes> nodes,
    Map<Relation, Edges> edges,
    Map<Relation, LongList> edgeIds,
    LongList inputIds,
    Map<String, Column> extras) {

  /** Node ids, and the number of seeds followed by any counts by hop. */
  public record Nodes(IntList ids, IntList counts) {
    static final Nodes NONE = new Nodes(new IntList(), new IntList());

    public int seeds() {
      return counts.size() == 0 ? 0 : counts.array()[0];
    }
  }

  /** Local indices, and any counts by hop. */
  public record Edges(IntList sources, IntList destinations, IntList perHop) {
    static final Edges NONE = new Edges(new IntList(), new IntList(), new IntList());
  }

  public static GivenSample of(
      Map<String, Nodes> nodes,
      Map<Relation, Edges> edges,
      Map<Relation, long[]> edgeIds,
      long @Nullable [] inputIds,
      Map<String, Column> extras) {
    nodes.forEach(
        (type, given) ->
            checkCounts(type, given.counts(), given.ids().size(), given.counts().size() > 1));
    Map<Relation, LongList> ids = new HashMap<>();
    edgeIds.forEach((relation, given) -> ids.put(relation, new LongList(given)));
    long seeds = nodes.values().stream().mapToLong(Nodes::seeds).sum();
    GivenSample sample =
        new GivenSample(
            Map.copyOf(nodes),
            Map.copyOf(edges),
            ids,
            new LongList(inputIds == null ? LongStream.range(0, seeds).toArray() : inputIds),
            new TreeMap<>(extras));
    Stream.concat(edges.keySet().stream(), ids.keySet().stream())
        .distinct()
        .forEach(sample::checkEdges);
    return sample;
  }

  public Nodes nodes(String type) {
    return nodes.getOrDefault(type, Nodes.NONE);
  }

  public Edges edges(Relation relation) {
    return edges.getOrDefault(relation, Edges.NONE);
  }

  /** The most hops that any count tells of, and at least one if there is more than seeds. */
  public int hops() {
    boolean onlySeeds =
        nodes.values().stream().allMatch(given -> given.seeds() == given.ids().size())
            && edges.values().stream().allMatch(given -> given.sources().size() == 0);
    return IntStream.concat(
            nodes.values().stream().mapToInt(given -> given.counts().size() - 1),
            edges.values().stream().mapToInt(given -> given.perHop().size()))
        .reduce(onlySeeds ? 0 : 1, Math::max);
  }

  private void checkEdges(Relation relation) {
    Edges given = edges(relation);
    int count = given.sources().size();
    int idCount = edgeIds.containsKey(relation) ? edgeIds.get(relation).size() : count;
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
    checkEnds(relation, "row", given.sources(), relation.source());
    checkEnds(relation, "col", given.destinations(), relation.destination());
  }

  private void checkEnds(Relation relation, String name, IntList ends, String type) {
    int count = nodes(type).ids().size();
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
