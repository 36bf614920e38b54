package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Draws;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.sample.internal.gather.Draft;
import java.util.Arrays;

/**
 * Builds one relation of a bidirectional batch: each pair that was sampled, or whose reverse was,
 * once.
 */
final class BidirectionalEdges {
  private static final long NONE = -1;

  /** From (destination, source) to the pair's place in the lists below. */
  private final PairTable places = new PairTable();

  private final LongList pairs = new LongList();
  private final LongList ids = new LongList();
  private final LongList mirroredIds = new LongList();

  void start() {
    places.clear();
    pairs.resize(0);
    ids.resize(0);
    mirroredIds.resize(0);
  }

  /** Adds the relation's own edges. Their ids may be left out. */
  void add(Draft.Edges drawn) {
    for (int edge = 0; edge < drawn.sources().size(); edge++) {
      int place = placeOf(drawn.destinations().array()[edge], drawn.sources().array()[edge]);
      lower(ids, place, drawn.ids(), edge);
    }
  }

  /** Adds the way back of some edges, whose columns it may take. */
  void addTurned(Draft.Edges drawn, boolean withColumns) {
    for (int edge = 0; edge < drawn.sources().size(); edge++) {
      int place = placeOf(drawn.sources().array()[edge], drawn.destinations().array()[edge]);
      if (withColumns) {
        lower(mirroredIds, place, drawn.ids(), edge);
      }
    }
  }

  /**
   * Gives each pair that was only mirrored the id of the graph's own edge, if one of these is that.
   */
  void identify(Draft.Edges induced, SampledNodes sources) {
    PairTable lowest = new PairTable();
    for (int edge = 0; edge < induced.sources().size(); edge++) {
      long pair =
          PairTable.pair(induced.destinations().array()[edge], induced.sources().array()[edge]);
      int first = lowest.putIfAbsent(pair, edge);
      lower(induced.ids(), first, induced.ids(), edge);
    }
    for (int place = 0; place < pairs.size(); place++) {
      long pair = pairs.get(place);
      int edge =
          lowest.get(PairTable.pair(PairTable.high(pair), sources.firstCopy(PairTable.low(pair))));
      if (ids.get(place) == NONE && edge != PairTable.ABSENT) {
        ids.array()[place] = induced.ids().get(edge);
      }
    }
  }

  /** The pairs by destination, and then by source. */
  Draft.Edges finish(Relation relation, SampledNodes destinationNodes) {
    Draws.checkCount(pairs.size(), relation);
    Arrays.sort(pairs.array(), 0, pairs.size());
    IntList sources = new IntList();
    IntList destinations = new IntList();
    LongList edgeIds = new LongList();
    LongList rows = new LongList();
    for (int i = 0; i < pairs.size(); i++) {
      int place = places.get(pairs.get(i));
      sources.add(PairTable.low(pairs.get(i)));
      destinations.add(PairTable.high(pairs.get(i)));
      edgeIds.add(ids.get(place));
      rows.add(ids.get(place) == NONE ? mirroredIds.get(place) : ids.get(place));
    }
    return new Draft.Edges(
        sources,
        destinations,
        edgeIds,
        new Draft.Gather(rows, true),
        destinationNodes.countByHop(destinations));
  }

  private int placeOf(int destination, int source) {
    long pair = PairTable.pair(destination, source);
    int place = places.putIfAbsent(pair, pairs.size());
    if (place == pairs.size()) {
      pairs.add(pair);
      ids.add(NONE);
      mirroredIds.add(NONE);
    }
    return place;
  }

  private static void lower(LongList known, int place, LongList offered, int edge) {
    if (offered.size() > 0 && (known.get(place) == NONE || offered.get(edge) < known.get(place))) {
      known.array()[place] = offered.get(edge);
    }
  }
}
