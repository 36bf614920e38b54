package io.graphflux.live.internal.log;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The erasure section of a log record. No hash covers it, so erasing changes no version's hash.
 *
 * @param isOrder whether this commit orders every copy of the store to take these nodes out of its
 *     files
 * @param isRewritten whether values were taken out of this record, so that its hash no longer fits
 * @param floor of an order, its writer's. That knows no node that was deleted by then, so a copy
 *     must forget those too
 * @param kept of an order, the columns of times that stay
 * @param nodes those that it erases, or whose values were taken out of it
 */
public record Erasure(
    boolean isOrder, boolean isRewritten, long floor, List<String> kept, List<Node> nodes) {
  public static final Erasure NONE = new Erasure(false, false, 0, List.of(), List.of());

  /** Stands in for a watermark that may have been an erased value. */
  public static final long UNKNOWN_TIME = Long.MAX_VALUE;

  /** {@code kept} names the columns of times that stay, in the node and its edges. */
  public record Node(int part, int id, List<String> kept) {}

  /** The same, once these nodes' values are taken out of the record. */
  public Erasure rewrittenFor(Collection<Node> more) {
    return new Erasure(
        isOrder,
        true,
        floor,
        kept,
        Stream.concat(nodes.stream(), more.stream()).distinct().toList());
  }
}
