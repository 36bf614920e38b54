package io.graphflux.graph.internal;

import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Relation;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A relation's edges as COO, CSR and CSC. A format that it lacks is built when first asked for. The
 * caller pins the graph's lifetime.
 */
public final class Adjacency {
  private final Bounds bounds;
  private final Space space;
  private final Supplier<EdgeList> origin;
  private final Set<AdjacencyFormat> stored = EnumSet.noneOf(AdjacencyFormat.class);
  private @Nullable Long hash;
  private @Nullable EdgeList coo;
  private @Nullable Compressed csr;
  private @Nullable Compressed csc;

  /** A relation's sizes. */
  public record Bounds(Relation relation, int sourceCount, int destinationCount, long edgeCount) {}

  /** Edges that are known to be in range; {@code hash} is theirs, if it is known too. */
  public Adjacency(Bounds bounds, Supplier<EdgeList> edges, @Nullable Long hash, Space space) {
    this.bounds = bounds;
    this.origin = edges;
    this.hash = hash;
    this.space = space;
  }

  /**
   * Edges from a store, in at least one format. They are checked before another is built of them.
   */
  public Adjacency(
      Bounds bounds,
      long hash,
      @Nullable EdgeList coo,
      @Nullable Compressed csr,
      @Nullable Compressed csc) {
    this.bounds = bounds;
    this.hash = hash;
    this.coo = coo;
    this.csr = csr;
    this.csc = csc;
    space = Space.COLLECTED_HUGE;
    origin = this::expandStored;
    if (coo != null) {
      stored.add(AdjacencyFormat.COO);
    }
    if (csr != null) {
      stored.add(AdjacencyFormat.CSR);
    }
    if (csc != null) {
      stored.add(AdjacencyFormat.CSC);
    }
    if (stored.isEmpty()) {
      throw new IllegalArgumentException(bounds.relation() + " has none of coo, csr and csc");
    }
  }

  public long edgeCount() {
    return bounds.edgeCount();
  }

  /** The formats that its store keeps; none if it is not from a store. */
  public Set<AdjacencyFormat> stored() {
    return Collections.unmodifiableSet(stored);
  }

  /** A hash of the edges, whatever their format. */
  public synchronized long hash() {
    if (hash == null) {
      hash = coo().checkAndHash(bounds);
    }
    return hash;
  }

  /** The ends as int32. A caller who follows them uses {@link #checkedCoo}. */
  public synchronized EdgeList coo() {
    if (coo == null) {
      coo = origin.get().narrow(space);
    }
    return coo;
  }

  /** As {@link #coo}, after a pass that shows a store's copy to be undamaged. */
  public synchronized EdgeList checkedCoo() {
    if (stored.contains(AdjacencyFormat.COO)) {
      verify(AdjacencyFormat.COO);
    }
    return coo();
  }

  public synchronized Compressed csr() {
    if (csr == null) {
      EdgeList edges = edgesToSort();
      csr = Compressed.of(edges.sources(), edges.destinations(), bounds.sourceCount(), space);
    }
    return csr;
  }

  public synchronized Compressed csc() {
    if (csc == null) {
      EdgeList edges = edgesToSort();
      csc = Compressed.of(edges.destinations(), edges.sources(), bounds.destinationCount(), space);
    }
    return csc;
  }

  /** Checks every offset and id of a stored format, and that they add up to the hash. */
  public void verify(AdjacencyFormat format) {
    walk(format, (edge, source, destination) -> {});
  }

  private EdgeList edgesToSort() {
    return coo == null ? origin.get() : checkedCoo();
  }

  private EdgeList expandStored() {
    EdgeList edges =
        new EdgeList(
            Rows.allocate(space, edgeCount(), Integer.BYTES),
            Rows.allocate(space, edgeCount(), Integer.BYTES));
    walk(
        stored.iterator().next(),
        (edge, source, destination) -> {
          edges.sources().putInteger(edge, source);
          edges.destinations().putInteger(edge, destination);
        });
    return edges;
  }

  private void walk(AdjacencyFormat format, Compressed.Visitor visitor) {
    try {
      long found =
          switch (format) {
            case COO -> coo().checkAndHash(bounds);
            case CSR -> csr().walk(bounds.destinationCount(), false, visitor);
            case CSC -> csc().walk(bounds.sourceCount(), true, visitor);
          };
      if (found != hash()) {
        throw new IllegalArgumentException("its checksum is wrong");
      }
    } catch (IllegalArgumentException e) {
      throw new DamagedException(
          "The "
              + format
              + " of "
              + bounds.relation()
              + " is damaged: "
              + Messages.clause(e)
              + ". Restore the store, or import the graph again.",
          e);
    }
  }
}
