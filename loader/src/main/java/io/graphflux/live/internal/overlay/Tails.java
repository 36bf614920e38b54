package io.graphflux.live.internal.overlay;

import io.graphflux.graph.internal.NodeSet;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.memory.internal.Search;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Adjacency lists of the edges that were added since the last compaction. A node's list is its
 * <i>tail</i>. One thread adds, with no lock, and readers ignore the edges beyond their version's
 * edge count.
 *
 * <pre>
 * a tail: | length | neighbour | edge id less the table's folded | neighbour | ...
 * </pre>
 */
public final class Tails {
  static final int[] NONE = {0};

  private static final VarHandle TAIL = MethodHandles.arrayElementVarHandle(int[][].class);
  private static final VarHandle LENGTH = MethodHandles.arrayElementVarHandle(int[].class);

  private static final VarHandle END = MethodHandles.arrayElementVarHandle(long[].class);

  /** Arrays may have so many owners for each edge, beyond those that they may always have. */
  private static final int OWNERS_AN_EDGE = 16;

  private final long freeOwners;
  private volatile Index index = new Index(new int[0][], new long[1], new ConcurrentHashMap<>());
  private int largestOwner;

  /**
   * Replaced as a whole when its arrays grow.
   *
   * @param ends each tail's last edge and its length again, so that most counts touch no tail. The
   *     last element is no owner's.
   * @param beyond the tails of the owners that the arrays do not reach
   */
  private record Index(int[][] byOwner, long[] ends, Map<Integer, int[]> beyond) {}

  /** With {@code isOneOfMany}, its memory grows with its edges, and not with the nodes. */
  Tails(boolean isOneOfMany) {
    freeOwners = isOneOfMany ? 0 : NodeSet.MOST_NODES;
  }

  public int[] of(int owner) {
    Index now = index;
    int[] tail =
        owner < now.byOwner.length
            ? (int[]) TAIL.getAcquire(now.byOwner, owner)
            : now.beyond.get(owner);
    return tail == null ? NONE : tail;
  }

  /** How many owners are worth a place in an array. */
  public int ownersInArrays() {
    return index.byOwner.length;
  }

  /** Puts how many edges of each of the first {@code count} owners lie below a number. */
  public void lengths(int[] owners, int count, long below, long[] into) {
    Index now = index;
    long[] all = now.ends;
    int none = all.length - 1;
    // A bare loop, so that its cache misses overlap.
    for (int i = 0; i < count; i++) {
      into[i] = (long) END.getOpaque(all, Math.min(owners[i], none));
    }
    VarHandle.acquireFence();
    for (int i = 0; i < count; i++) {
      into[i] =
          PairTable.high(into[i]) < below ? PairTable.low(into[i]) : length(of(owners[i]), below);
    }
    for (int i = now.beyond.isEmpty() ? count : 0; i < count; i++) {
      into[i] = owners[i] < none ? into[i] : length(of(owners[i]), below);
    }
  }

  /**
   * Replaces each of the first {@code count} ranks by the neighbour at that rank of an owner's
   * tail.
   */
  public void neighbors(int[] owners, int[] ranks, int count) {
    int[][] all = index.byOwner;
    int[][] found = new int[count][];
    for (int i = 0; i < count; i++) {
      found[i] = owners[i] < all.length ? all[owners[i]] : of(owners[i]);
    }
    VarHandle.acquireFence();
    for (int i = 0; i < count; i++) {
      ranks[i] = neighbor(found[i], ranks[i]);
    }
  }

  /** How many of a tail's edges lie below a number. */
  public static int length(int[] tail, long below) {
    int length = (int) LENGTH.getAcquire(tail, 0);
    return length == 0 || edge(tail, length - 1) < below
        ? length
        : (int) Search.first(0, length, rank -> edge(tail, (int) rank) >= below);
  }

  public static int neighbor(int[] tail, int rank) {
    return tail[2 * rank + 1];
  }

  public static int edge(int[] tail, int rank) {
    return tail[2 * rank + 2];
  }

  void add(int owner, int neighbor, int edge) {
    largestOwner = Math.max(largestOwner, owner);
    if (largestOwner >= ownersInArrays()
        && largestOwner < freeOwners + (long) edge * OWNERS_AN_EDGE) {
      grow();
    }
    Index now = index;
    boolean inArrays = owner < now.byOwner.length;
    int[] tail = of(owner);
    int length = tail[0];
    if (2 * length + 1 == tail.length) {
      tail = Arrays.copyOf(tail, 2 * Math.max(2, 2 * length) + 1);
      if (inArrays) {
        TAIL.setRelease(now.byOwner, owner, tail);
      } else {
        now.beyond.put(owner, tail);
      }
    }
    tail[2 * length + 1] = neighbor;
    tail[2 * length + 2] = edge;
    LENGTH.setRelease(tail, 0, length + 1);
    if (inArrays) {
      END.setRelease(now.ends, owner, PairTable.pair(edge, length + 1));
    }
  }

  /** Makes the arrays reach every owner. Readers may go on with the old ones. */
  private void grow() {
    int size = (int) Math.min(largestOwner + largestOwner / 2L + 16, NodeSet.MOST_NODES);
    int[][] byOwner = Arrays.copyOf(index.byOwner, size);
    long[] ends = Arrays.copyOf(index.ends, size + 1);
    index.beyond.forEach(
        (owner, tail) -> {
          byOwner[owner] = tail;
          ends[owner] = PairTable.pair(edge(tail, tail[0] - 1), tail[0]);
        });
    index = new Index(byOwner, ends, new ConcurrentHashMap<>());
  }
}
