package io.graphflux.draw.internal;

import org.jspecify.annotations.Nullable;

/**
 * The nodes to draw for, from {@code nodeIds[from]} up to {@code nodeIds[to]}, and what they may
 * see.
 *
 * @param seedRows in a disjoint batch, the row of the seed that each node belongs to
 * @param spans in a temporal batch, the times that each seed may see
 */
public record Frontier(
    int[] nodeIds,
    int @Nullable [] seedRows,
    int from,
    int to,
    @Nullable Spans spans,
    Exclusions excluded,
    @Nullable ReachedNodeFilter wanted) {
  public Frontier(
      int[] nodeIds,
      int @Nullable [] seedRows,
      int from,
      int to,
      @Nullable Spans spans,
      Exclusions excluded) {
    this(nodeIds, seedRows, from, to, spans, excluded, null);
  }

  /** For a draw that may leave out any edge from a node that the sieve lacks. */
  public Frontier wanting(ReachedNodeFilter sieve) {
    return new Frontier(nodeIds, seedRows, from, to, spans, excluded, sieve);
  }

  /** By seed row, the first and last time that is visible. */
  public record Spans(long[] earliest, long[] latest) {}

  int seedRow(int index) {
    return seedRows == null ? 0 : seedRows[index];
  }

  long key(Hop hop, int index) {
    long key = DrawKeys.ofNode(hop.key(), nodeIds[index]);
    return seedRows == null ? key : DrawKeys.ofCopy(key, seedRows[index]);
  }
}
