package io.graphflux.draw.internal;

import org.jspecify.annotations.Nullable;

/** Implements {@link Neighborhoods} for any {@link Entries} in this process's memory. */
public final class Drawing {
  /** The most owners whose bounds are read at once. */
  public static final int BLOCK = 2048;

  private static final ThreadLocal<BlockDraw> SCRATCH = ThreadLocal.withInitial(BlockDraw::new);

  private Drawing() {}

  public static void draw(
      Entries edges, @Nullable EdgeWeights weights, Hop hop, Frontier frontier, Draws into) {
    SCRATCH.get().draw(edges, weights, hop, frontier, into);
  }

  /** Sees where the entries of the owner at one place start and end. */
  public interface GroupVisitor {
    void visit(int place, long start, long end);
  }

  public static void forEachGroup(Entries edges, int[] owners, GroupVisitor visitor) {
    Frontier frontier = new Frontier(owners, null, 0, owners.length, null, Exclusions.NONE);
    long[] bounds = new long[2 * Math.min(owners.length, BLOCK)];
    for (int done = 0, read; done < owners.length; done += read) {
      read = edges.readBounds(frontier, done, Math.min(BLOCK, owners.length - done), bounds);
      SCRATCH.get().touch(edges, bounds, read);
      for (int i = 0; i < read; i++) {
        visitor.visit(done + i, bounds[2 * i], bounds[2 * i + 1]);
      }
    }
  }

  public static boolean[] test(Entries edges, int[] owners, int[] neighbors, long[] latest) {
    boolean[] found = new boolean[owners.length];
    forEachGroup(
        edges,
        owners,
        (i, start, end) ->
            found[i] =
                NeighborSearch.has(
                    edges, start, edges.endUpTo(start, end, latest[i]), neighbors[i]));
    return found;
  }
}
