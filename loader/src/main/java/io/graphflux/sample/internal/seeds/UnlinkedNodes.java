package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.IndexBudget;
import io.graphflux.memory.internal.IntList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lists the negative candidates to which a source has no known link. A source that is linked to
 * nearly all nodes needs this list in every batch, so a list that took many tests is cached, and
 * that of a later time is derived from it. Shared by all threads.
 */
final class UnlinkedNodes {
  private static final int TESTS_AT_ONCE = 4096;
  private static final int BYTES_TO_KEEP_A_LIST = 256;
  private static final Listing NOTHING = new Listing(0, new int[0]);

  /** Null where negatives are not checked. */
  private final @Nullable KnownLinks known;

  /** The candidates whose lists are kept, if any. */
  private final @Nullable Candidates shared;

  /** By source, and then by the last time that was seen. */
  private final Map<Integer, NavigableMap<Long, Listing>> kept = new ConcurrentHashMap<>();

  /** The unlinked nodes among the first {@code count} candidates, in their order. */
  private record Listing(long count, int[] nodes) {}

  /** A source, as the seed of one row sees it. */
  record Source(int nodeId, long latest, int seedRow) {}

  UnlinkedNodes(@Nullable KnownLinks known, @Nullable Candidates ofAllSeeds) {
    this.known = known;
    shared = known == null || known.growWithTime() ? ofAllSeeds : null;
  }

  /** The caller must not change the array. */
  @SuppressWarnings("ReferenceEquality")
  int[] of(Source source, Candidates candidates) {
    boolean keeps = candidates == shared;
    Map.Entry<Long, Listing> floor =
        keeps
            ? kept.getOrDefault(source.nodeId, Collections.emptyNavigableMap())
                .floorEntry(source.latest)
            : null;
    Listing earlier = floor == null ? NOTHING : floor.getValue();
    if (floor != null && floor.getKey() == source.latest) {
      return earlier.nodes;
    }
    int before = earlier.nodes.length;
    long count = candidates.countUpTo(source.latest);
    long tests = before + count - earlier.count;
    int[] nodes =
        unlinked(
            source,
            tests,
            i ->
                i < before
                    ? earlier.nodes[(int) i]
                    : candidates.nodeAt(earlier.count + i - before));
    // A list is worth its memory if it spares most of the tests of the one that it was made from.
    if (keeps
        && tests > TESTS_AT_ONCE + 2L * nodes.length
        && IndexBudget.OF_PROCESS.take(
            this, BYTES_TO_KEEP_A_LIST + (long) Integer.BYTES * nodes.length)) {
      kept.computeIfAbsent(source.nodeId, absent -> new ConcurrentSkipListMap<>())
          .put(source.latest, new Listing(count, nodes));
    }
    return nodes;
  }

  /** A node that comes several times is tested once. */
  private int[] unlinked(Source source, long count, LongToIntFunction nodeAt) {
    BitSet tested = new BitSet();
    BitSet linked = new BitSet();
    IntList unlinked = new IntList();
    int[] nodes = new int[(int) Math.min(count, TESTS_AT_ONCE)];
    IntList fresh = new IntList();
    for (long first = 0; first < count; first += nodes.length) {
      int size = (int) Math.min(nodes.length, count - first);
      fresh.resize(0);
      for (int i = 0; i < size; i++) {
        nodes[i] = nodeAt.applyAsInt(first + i);
        if (nodes[i] != Candidates.EMPTY && !tested.get(nodes[i])) {
          tested.set(nodes[i]);
          fresh.add(nodes[i]);
        }
      }
      markLinked(source, fresh.toArray(), linked);
      for (int i = 0; i < size; i++) {
        if (nodes[i] != Candidates.EMPTY && !linked.get(nodes[i])) {
          unlinked.add(nodes[i]);
        }
      }
    }
    return unlinked.toArray();
  }

  private void markLinked(Source source, int[] nodes, BitSet linked) {
    if (known == null) {
      return;
    }
    int[] sources = new int[nodes.length];
    long[] upTo = new long[nodes.length];
    int[] rows = new int[nodes.length];
    Arrays.fill(sources, source.nodeId);
    Arrays.fill(upTo, source.latest);
    Arrays.fill(rows, source.seedRow);
    boolean[] found = known.has(sources, nodes, upTo, rows);
    for (int i = 0; i < nodes.length; i++) {
      if (found[i]) {
        linked.set(nodes[i]);
      }
    }
  }
}
