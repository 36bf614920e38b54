package io.graphflux.sample.internal.program;

import io.graphflux.draw.internal.Content;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.Draw;
import io.graphflux.sample.DrawKey;
import io.graphflux.sample.internal.seeds.SeedSource;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import io.graphflux.sample.internal.subgraph.VisibleGraph;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The input that the host sends a GPU for one batch: seeds, random keys and hidden links. It is the
 * start of the scratch memory, and has one size for all batches of a plan.
 *
 * <pre>
 * | int64 key of each hop and relation | int64 hidden pairs of each relation | int32 seeds of each type | cells
 * cells: | 0 | the number of seeds of each type | the number of pairs of each relation |
 * </pre>
 */
final class HopRequest {
  static final int ZERO_CELL = 0;

  private final List<Map<Relation, Draw>> hops;
  private final List<FollowedRelation> relations;
  private final List<String> types;
  private final Map<String, Integer> mostSeeds;
  private final boolean seedsMayRepeat;

  /** For each relation, and 0 where the plan hides none. */
  private final int mostPairs;

  HopRequest(
      List<Map<Relation, Draw>> hops,
      VisibleGraph graph,
      Map<String, Integer> mostSeeds,
      int mostPairs,
      boolean seedsMayRepeat) {
    this.seedsMayRepeat = seedsMayRepeat;
    this.hops = hops;
    this.mostSeeds = mostSeeds;
    this.mostPairs = mostPairs;
    relations = List.copyOf(graph.followed());
    types = graph.nodeTypes();
  }

  int hops() {
    return hops.size();
  }

  List<FollowedRelation> relations() {
    return relations;
  }

  List<String> types() {
    return types;
  }

  Draw draw(int hop, int relation) {
    return hops.get(hop).getOrDefault(relations.get(relation).arrivesAs(), Draw.upTo(0));
  }

  int mostSeeds(int type) {
    return mostSeeds.getOrDefault(types.get(type), 0);
  }

  boolean seedsMayRepeat() {
    return seedsMayRepeat;
  }

  boolean hidesPairs() {
    return mostPairs > 0;
  }

  long keyAt(int hop, int relation) {
    return ((long) hop * relations.size() + relation) * Long.BYTES;
  }

  long pairsAt(int relation) {
    return keyAt(hops(), 0) + (long) relation * mostPairs * Long.BYTES;
  }

  long seedsAt(int type) {
    return pairsAt(relations.size())
        + IntStream.range(0, type).mapToLong(this::mostSeeds).sum() * Integer.BYTES;
  }

  int seedsCell(int type) {
    return 1 + type;
  }

  int pairsCell(int relation) {
    return seedsCell(types.size()) + relation;
  }

  int cellCount() {
    return pairsCell(relations.size());
  }

  long cellAt(int cell) {
    return seedsAt(types.size()) + (long) cell * Integer.BYTES;
  }

  long size() {
    return cellAt(cellCount());
  }

  Content of(SeedSource.Start start, long batchKey) {
    return new Content(size(), 0, buffers -> write(start, batchKey, buffers.get(0)));
  }

  private void write(SeedSource.Start start, long batchKey, Region into) {
    into.zero(0, size());
    for (int relation = 0; relation < relations.size(); relation++) {
      FollowedRelation followed = relations.get(relation);
      for (int hop = 0; hop < hops(); hop++) {
        into.putLong(
            keyAt(hop, relation),
            followed.hop(draw(hop, relation), DrawKey.child(batchKey, hop), false).key());
      }
      long[] pairs = start.excluded().apply(followed.view()).forAll();
      new LongList(pairs).copyTo(into.slice(pairsAt(relation), (long) mostPairs * Long.BYTES), 0);
      into.putInt(cellAt(pairsCell(relation)), pairs.length);
    }
    for (int type = 0; type < types.size(); type++) {
      int[] seeds = start.nodes().getOrDefault(types.get(type), SeedSource.Nodes.NONE).ids();
      new IntList(seeds)
          .copyTo(into.slice(seedsAt(type), (long) mostSeeds(type) * Integer.BYTES), 0);
      into.putInt(cellAt(seedsCell(type)), seeds.length);
    }
  }
}
