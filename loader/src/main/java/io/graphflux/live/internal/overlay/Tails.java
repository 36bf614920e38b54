package io.graphflux.live.internal.overlay;

import io.graphflux.graph.internal.NodeSet;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.memory.internal.Search;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * The edges that each owner has gained since the last compaction. One thread adds, with no lock,
 * and readers cut a tail off at their version's edge count.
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

  private volatile int[][] byOwner = new int[0][];

  /**
   * Each tail's last edge and its length again, so that most counts touch no tail. The last element
   * is no owner's.
   */
  private volatile long[] ends = new long[1];

  public int[] of(int owner) {
    int[][] all = byOwner;
    int[] tail = owner < all.length ? (int[]) TAIL.getAcquire(all, owner) : null;
    return tail == null ? NONE : tail;
  }

  /** Puts how many edges of each of the first {@code count} owners lie below a number. */
  public void lengths(int[] owners, int count, long below, long[] into) {
    long[] all = ends;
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
  }

  /**
   * Replaces each of the first {@code count} ranks by the neighbour at that rank of an owner's
   * tail.
   */
  public void neighbors(int[] owners, int[] ranks, int count) {
    int[][] all = byOwner;
    int[][] found = new int[count][];
    for (int i = 0; i < count; i++) {
      found[i] = all[owners[i]];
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
    int[][] all = byOwner;
    if (owner >= all.length) {
      all = Arrays.copyOf(all, (int) Math.min(owner + owner / 2L + 16, NodeSet.MOST_NODES));
      byOwner = all;
      ends = Arrays.copyOf(ends, all.length + 1);
    }
    int[] tail = all[owner] == null ? NONE : all[owner];
    int length = tail[0];
    if (2 * length + 1 == tail.length) {
      tail = Arrays.copyOf(tail, 2 * Math.max(2, 2 * length) + 1);
      TAIL.setRelease(all, owner, tail);
    }
    tail[2 * length + 1] = neighbor;
    tail[2 * length + 2] = edge;
    LENGTH.setRelease(tail, 0, length + 1);
    END.setRelease(ends, owner, PairTable.pair(edge, length + 1));
  }
}
