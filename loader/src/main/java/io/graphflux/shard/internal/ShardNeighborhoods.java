package io.graphflux.shard.internal;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Expansion;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A view of a sharded relation. Each node's edges are drawn at its own shard, by the key that any
 * store would use.
 */
record ShardNeighborhoods(ShardLayout layout, ShardCalls exchanges, EdgeView view)
    implements Neighborhoods {
  /** One shard's part of a draw, and how much of it has been merged. */
  private static final class Answer {
    final int[] counts;
    final int[] neighbors;
    final long[] edgeIds;
    int node;
    int edge;

    Answer(ByteReader in) {
      counts = in.ints();
      neighbors = in.ints();
      edgeIds = in.longs();
    }
  }

  @Override
  public void draw(Hop hop, Frontier frontier, Draws into) {
    drawAll(layout, exchanges, List.of(new Expansion(this, hop, frontier, into)));
  }

  /** One request to each shard that owns any node of any frontier. */
  static void drawAll(ShardLayout layout, ShardCalls exchanges, List<Expansion> all) {
    List<RowsByShard> dealt =
        all.stream()
            .map(Expansion::frontier)
            .map(
                nodes ->
                    new RowsByShard(
                        layout, nodes.to() - nodes.from(), i -> nodes.nodeIds()[nodes.from() + i]))
            .toList();
    Map<Integer, ByteWriter> requests = new TreeMap<>();
    for (int shard : RowsByShard.shardsOf(layout, dealt)) {
      requests.put(
          shard,
          ShardRequests.draw(
              IntStream.range(0, all.size())
                  .mapToObj(i -> shareOf(all.get(i), dealt.get(i), shard))
                  .toList()));
    }
    Answer[][] answers = new Answer[all.size()][layout.shardCount()];
    try (ShardCalls.Round round = exchanges.ask(requests)) {
      for (int shard : requests.keySet()) {
        List<Answer> read =
            RowsByShard.read(
                round, shard, in -> all.stream().map(expansion -> new Answer(in)).toList());
        for (int i = 0; i < all.size(); i++) {
          answers[i][shard] = read.get(i);
          of(all.get(i))
              .check(read.get(i), dealt.get(i).placesIn(shard).length, all.get(i).hop(), shard);
        }
      }
    }
    for (int i = 0; i < all.size(); i++) {
      of(all.get(i)).merge(answers[i], dealt.get(i), all.get(i));
    }
  }

  /** Has every shard prepare the view, which checks its weights. */
  void prepare() {
    ByteWriter request =
        ShardRequests.draw(
            List.of(
                new ShardRequests.Draw(
                    view,
                    Hop.all(false),
                    new Frontier(new int[0], null, 0, 0, null, Exclusions.NONE))));
    exchanges.askAll(request).close();
  }

  @Override
  public boolean[] test(int[] owners, int[] neighbors, long[] latest) {
    RowsByShard dealt = new RowsByShard(layout, owners.length, i -> owners[i]);
    Map<Integer, ByteWriter> requests = new TreeMap<>();
    for (int shard : RowsByShard.shardsOf(layout, List.of(dealt))) {
      requests.put(
          shard,
          ShardRequests.test(
              view,
              dealt.take(shard, i -> owners[i]),
              dealt.take(shard, i -> neighbors[i]),
              Arrays.stream(dealt.placesIn(shard)).mapToLong(i -> latest[i]).toArray()));
    }
    boolean[] found = new boolean[owners.length];
    try (ShardCalls.Round round = exchanges.ask(requests)) {
      for (int shard : requests.keySet()) {
        int[] places = dealt.placesIn(shard);
        int[] answer = RowsByShard.read(round, shard, ByteReader::ints);
        RowsByShard.expect(answer.length == places.length, shard);
        for (int i = 0; i < places.length; i++) {
          found[places[i]] = answer[i] != 0;
        }
      }
    }
    return found;
  }

  @Override
  public boolean growsWithTime() {
    return true;
  }

  @Override
  public Candidates ownersByDegree(@Nullable String time) {
    throw new IllegalArgumentException(
        "A sharded store does not support it, since it needs a table of every edge. Draw negatives"
            + " uniformly, or give them in a seed table.");
  }

  private static ShardNeighborhoods of(Expansion expansion) {
    return (ShardNeighborhoods) expansion.edges();
  }

  private static ShardRequests.Draw shareOf(Expansion expansion, RowsByShard dealt, int shard) {
    Frontier all = expansion.frontier();
    int[] seedRows = all.seedRows();
    int[] owners = dealt.take(shard, i -> all.nodeIds()[all.from() + i]);
    return new ShardRequests.Draw(
        of(expansion).view,
        expansion.hop(),
        new Frontier(
            owners,
            seedRows == null ? null : dealt.take(shard, i -> seedRows[all.from() + i]),
            0,
            owners.length,
            all.spans(),
            all.excluded()));
  }

  private void check(Answer answer, int nodes, Hop hop, int shard) {
    long neighborCount = new Part.Nodes(view.neighborType()).info(layout.graph()).count();
    long edgeCount = new Part.Edges(view.relation()).info(layout.graph()).count();
    long signs = 0;
    long edges = 0;
    for (int count : answer.counts) {
      signs |= count;
      edges += count;
    }
    for (int neighbor : answer.neighbors) {
      signs |= neighbor | (neighborCount - 1 - neighbor);
    }
    for (long id : answer.edgeIds) {
      signs |= id | (edgeCount - 1 - id);
    }
    RowsByShard.expect(
        signs >= 0
            && answer.counts.length == nodes
            && answer.neighbors.length == (hop.onlyCounts() ? 0 : edges)
            && answer.edgeIds.length == (hop.edgeIds() ? edges : 0),
        shard);
  }

  /** Puts the shards' edges back in the frontier's order. */
  private void merge(Answer[] byShard, RowsByShard dealt, Expansion expansion) {
    Draws into = expansion.into();
    long total =
        Arrays.stream(byShard)
            .filter(Objects::nonNull)
            .mapToLong(answer -> answer.neighbors.length)
            .sum();
    Draws.checkCount(into.neighbors().size() + total, view.relation());
    boolean withIds = expansion.hop().edgeIds();
    int[] neighbors = into.neighbors().reserve((int) total);
    long[] ids = into.edgeIds().reserve(withIds ? (int) total : 0);
    int at = into.neighbors().size();
    for (int shard : dealt.shards) {
      Answer answer = byShard[shard];
      int count = answer.counts[answer.node++];
      into.counts().add(count);
      if (expansion.hop().onlyCounts()) {
        continue;
      }
      System.arraycopy(answer.neighbors, answer.edge, neighbors, at, count);
      if (withIds) {
        System.arraycopy(answer.edgeIds, answer.edge, ids, at, count);
      }
      answer.edge += count;
      at += count;
    }
    into.neighbors().resize(at);
    into.edgeIds().resize(withIds ? at : into.edgeIds().size());
  }
}
