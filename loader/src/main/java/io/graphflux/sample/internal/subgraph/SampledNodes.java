package io.graphflux.sample.internal.subgraph;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.ReachedNodeFilter;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.sample.internal.seeds.SeedSource;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one type that a batch has reached, and the map from a node id to its local index.
 */
final class SampledNodes {
  /** Hashing a node takes at least the memory of so many entries of a dense index. */
  private static final int ENTRIES_FOR_A_HASHED_NODE = 8;

  private static final int READ_AHEAD = 256;

  final IntList nodeIds = new IntList();
  final IntList perHop = new IntList();

  /** In a disjoint batch, the row of the seed that each node belongs to. */
  final IntList seedRows = new IntList();

  /** From (seed row, node id), unless the index is dense. */
  private PairTable copies = new PairTable();

  /** Made when a batch first needs it, since it takes memory by the size of the graph. */
  private @Nullable DenseIndex dense;

  private @Nullable RangeIndex ranges;
  private final ReachedNodeFilter sieve = new ReachedNodeFilter();
  private final LongPredicate takeEntries;
  private int typeCount;
  private boolean disjoint;
  private boolean isDense;

  /** Written only so that the compiler keeps the reads ahead. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  /** {@code takeEntries} tells whether the thread may keep so many more in dense indexes. */
  SampledNodes(LongPredicate takeEntries) {
    this.takeEntries = takeEntries;
  }

  /**
   * Starts a batch. Every copy of a repeated seed keeps its place, and edges come from the first.
   */
  void start(SeedSource.Nodes seeds, boolean isDisjoint, int nodeCount) {
    disjoint = isDisjoint;
    typeCount = nodeCount;
    isDense = !disjoint && hasDenseIndex(nodeIds.size());
    nodeIds.set(seeds.ids());
    seedRows.set(seeds.seedRows());
    perHop.resize(0);
    perHop.add(nodeIds.size());
    ranges = seeds.ptr() == null ? null : new RangeIndex(seeds.ids(), seeds.ptr());
    if (isDense) {
      dense().start(seeds.ids());
    } else if (ranges == null) {
      copies.clear();
      for (int local = 0; local < nodeIds.size(); local++) {
        copies.putIfAbsent(PairTable.pair(seedRow(local), seeds.ids()[local]), local);
      }
    }
  }

  /** Makes one if the thread has room, or if hashing the last batch's nodes took no less. */
  private boolean hasDenseIndex(int lastBatchNodes) {
    int capacity = dense == null ? 0 : dense.capacity();
    if (dense != null && capacity >= typeCount) {
      return true;
    }
    // A graph that has grown once will grow again.
    long room = dense == null ? 0 : typeCount / 4;
    int wanted = (int) Math.min(typeCount + room, NodeSet.MOST_NODES);
    if (wanted > (long) ENTRIES_FOR_A_HASHED_NODE * lastBatchNodes
        && !takeEntries.test(wanted - capacity)) {
      return false;
    }
    copies = new PairTable();
    dense = new DenseIndex(wanted, 1);
    return true;
  }

  private DenseIndex dense() {
    return requireNonNull(dense);
  }

  boolean areWholeGraphs() {
    return ranges != null;
  }

  /** Only in a batch of whole graphs. */
  RangeIndex ranges() {
    return requireNonNull(ranges);
  }

  /** Counts the nodes reached since the last call. */
  void endHop() {
    perHop.add(nodeIds.size() - startOf(perHop.size()));
  }

  /** The local index of the first node that a hop expands. */
  int startOf(int hop) {
    return Arrays.stream(perHop.array(), 0, hop).sum();
  }

  Frontier frontier(int from, int to, Frontier.@Nullable Spans spans, Exclusions excluded) {
    return new Frontier(
        nodeIds.array(), disjoint ? seedRows.array() : null, from, to, spans, excluded);
  }

  /**
   * Replaces the node ids from {@code first} on by local indices, giving the next free one to each
   * node that is new. Each was drawn by the owner at the same place.
   */
  void relabel(IntList neighbors, int first, SampledNodes ownerNodes, IntList owners) {
    int[] ids = neighbors.array();
    if (isDense) {
      dense().relabel(ids, first, neighbors.size(), nodeIds);
      return;
    }
    for (int from = first, to; from < neighbors.size(); from = to) {
      to = from + Math.min(READ_AHEAD, neighbors.size() - from);
      readAhead(ids, from, to, ownerNodes, owners.array());
      for (int i = from; i < to; i++) {
        ids[i] = reach(ownerNodes.seedRow(owners.array()[i]), ids[i]);
      }
    }
  }

  /** A bare loop, so that its cache misses overlap. */
  private void readAhead(int[] ids, int from, int to, SampledNodes ownerNodes, int[] owners) {
    long sum = 0;
    for (int i = from; i < to; i++) {
      sum += copies.touch(PairTable.pair(ownerNodes.seedRow(owners[i]), ids[i]));
    }
    touched = sum;
  }

  /** The local index of each node, which is the next free one for a node that is new. */
  int[] add(int[] ids, int @Nullable [] rows) {
    int[] local = ids.clone();
    if (isDense) {
      dense().relabel(local, 0, local.length, nodeIds);
    } else {
      Arrays.setAll(local, i -> reach(disjoint && rows != null ? rows[i] : 0, ids[i]));
    }
    return local;
  }

  private int reach(int seedRow, int nodeId) {
    int local = copies.putIfAbsent(PairTable.pair(seedRow, nodeId), nodeIds.size());
    if (local == nodeIds.size()) {
      nodeIds.add(nodeId);
      if (disjoint) {
        seedRows.add(seedRow);
      }
    }
    return local;
  }

  int seedRow(int localIndex) {
    return disjoint ? seedRows.array()[localIndex] : 0;
  }

  /** Of the nodes so far, until the next call. */
  ReachedNodeFilter sieve() {
    sieve.fill(nodeIds, disjoint ? seedRows : null, typeCount);
    return sieve;
  }

  /** A node's local index, or a negative number if that seed has not reached it. */
  int find(int seedRow, int nodeId) {
    return isDense ? dense().find(nodeId) : copies.get(PairTable.pair(seedRow, nodeId));
  }

  /**
   * Replaces node ids by what {@link #find} gives for the owner at the same place, and tells
   * whether all were found.
   */
  boolean findAll(int[] ids, int from, int to, SampledNodes ownerNodes, int[] owners) {
    if (isDense) {
      return dense().findAll(ids, from, to);
    }
    int signs = 0;
    for (int i = from; i < to; i++) {
      ids[i] = find(ownerNodes.seedRow(owners[i]), ids[i]);
      signs |= ids[i];
    }
    return signs >= 0;
  }

  int firstCopy(int localIndex) {
    return find(seedRow(localIndex), nodeIds.array()[localIndex]);
  }

  /**
   * Counts edges by the hop that expanded their destination, or else in the last. They are grouped.
   */
  IntList countByHop(IntList destinations) {
    int[] counts = new int[perHop.size() - 1];
    for (int hop = 0, edge = 0; hop < counts.length; hop++) {
      int end = hop + 1 < counts.length ? startOf(hop + 1) : nodeIds.size();
      for (; edge < destinations.size() && destinations.array()[edge] < end; edge++) {
        counts[hop]++;
      }
    }
    return new IntList(counts);
  }
}
