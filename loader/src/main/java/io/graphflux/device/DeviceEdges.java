package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import io.graphflux.device.internal.Torch;
import io.graphflux.index.AbstractIndex;
import io.graphflux.index.internal.IndexState;
import io.graphflux.internal.Internal;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One relation's edges on a device, as two indices that know how many nodes lie at either end. It
 * sorts only edges that are not known to be grouped, and then once, and it reads nothing back. Ends
 * that a caller gives are believed to be in range; {@link DeviceIndex#validate} checks them.
 *
 * <p>Its tensors belong to the manager of those that it was made of, so the edges of a {@link
 * DeviceBatch} are valid until that closes. It caches what it computes, and is for one thread at a
 * time.
 */
public final class DeviceEdges {
  private final DeviceIndex sources;
  private final DeviceIndex destinations;
  private final boolean oneType;

  private final @Nullable Trimmed trimmed;

  private @Nullable NDArray stacked;
  private @Nullable DeviceEdges flipped;
  private @Nullable Compressed csc;
  private @Nullable NDList loopedNorm;

  /**
   * Edges grouped by one end. Node v has the entries from {@code indptr[v]} up to {@code indptr[v +
   * 1]}.
   *
   * @param indices the other end of each entry
   * @param permutation the edge that each entry is; empty if the edges were grouped already
   */
  public record Compressed(NDArray indptr, DeviceIndex indices, Optional<NDArray> permutation) {}

  /**
   * Where the edges of a trimmed batch came from.
   *
   * @param rows their positions in the whole, unless they are its first
   */
  record Trimmed(DeviceEdges whole, @Nullable NDArray rows) {}

  DeviceEdges(
      DeviceIndex sources, DeviceIndex destinations, boolean oneType, @Nullable Trimmed trimmed) {
    this.sources = sources;
    this.destinations = destinations;
    this.oneType = oneType;
    this.trimmed = trimmed;
  }

  /**
   * Edges among so many nodes of one type, from a tensor of shape (2, edges) whose row 0 sends to
   * row 1.
   */
  public static DeviceEdges of(NDArray edgeIndex, long nodes) {
    return of(edgeIndex, nodes, nodes, true, false);
  }

  /** Edges between two types of nodes. */
  public static DeviceEdges of(NDArray edgeIndex, long sourceCount, long destinationCount) {
    return of(edgeIndex, sourceCount, destinationCount, false, false);
  }

  static DeviceEdges of(
      NDArray edgeIndex,
      long sourceCount,
      long destinationCount,
      boolean oneType,
      boolean grouped) {
    if (edgeIndex.getShape().dimension() != 2 || edgeIndex.size(0) != 2) {
      throw new IllegalArgumentException(
          "An edge index has the shape (2, edges), not " + edgeIndex.getShape() + ".");
    }
    NDList rows = Torch.of("unstack", edgeIndex).runAll();
    DeviceIndex destinations = DeviceIndex.of(rows.get(1)).withDimSize(destinationCount);
    DeviceEdges edges =
        new DeviceEdges(
            DeviceIndex.of(rows.get(0)).withDimSize(sourceCount),
            grouped ? destinations.markSorted() : destinations,
            oneType,
            null);
    edges.stacked = edgeIndex;
    return edges;
  }

  /**
   * Edges from their CSC form, in the order of its entries. The sources must know their dimSize.
   *
   * @param oneType whether both ends are the same nodes
   */
  public static DeviceEdges fromCsc(NDArray indptr, DeviceIndex sources, boolean oneType) {
    if (sources.dimSize().isEmpty() || indptr.isEmpty()) {
      throw new IllegalArgumentException(
          "Compressed edges need an indptr of nodes + 1 offsets, and indices with a dimSize.");
    }
    NDArray offsets =
        DeviceIndex.of(indptr).withDimSize(sources.length() + 1).to(sources.type()).values();
    NDArray owners = Torch.of("expand_indptr", offsets).run(sources.length());
    return new DeviceEdges(
        sources,
        new DeviceIndex(new IndexState<>(owners, indptr.size() - 1, true, offsets, List.of())),
        oneType,
        null);
  }

  /** As {@link #fromCsc}, from their CSR form. The destinations must know their dimSize. */
  public static DeviceEdges fromCsr(NDArray indptr, DeviceIndex destinations, boolean oneType) {
    return fromCsc(indptr, destinations, oneType).flip();
  }

  public DeviceIndex sources() {
    return sources;
  }

  public DeviceIndex destinations() {
    return destinations;
  }

  public long edgeCount() {
    return sources.length();
  }

  /** The number of nodes that an edge may start at. */
  public long sourceCount() {
    return sources.dimSize().orElseThrow();
  }

  /** The number of nodes that an edge may end at. */
  public long destinationCount() {
    return destinations.dimSize().orElseThrow();
  }

  /** Both ends, stacked to the shape (2, edges). */
  public NDArray edgeIndex() {
    if (stacked == null) {
      stacked = Torch.of("stack", sources.values(), destinations.values()).run();
    }
    return stacked;
  }

  /** The same edges the other way round. */
  public DeviceEdges flip() {
    if (flipped == null) {
      flipped =
          new DeviceEdges(
              destinations,
              sources,
              oneType,
              trimmed == null ? null : new Trimmed(trimmed.whole().flip(), trimmed.rows()));
      flipped.flipped = this;
    }
    return flipped;
  }

  /** Grouped by destination, each group in the edges' order. */
  public Compressed csc() {
    if (csc == null && destinations.isSorted()) {
      csc = new Compressed(destinations.indptr(), sources, Optional.empty());
    } else if (csc == null) {
      AbstractIndex.Sorted<DeviceIndex> order = destinations.sort();
      csc =
          new Compressed(
              order.index().indptr(),
              sources.indexSelect(order.permutation()),
              Optional.of(order.permutation().values()));
    }
    return csc;
  }

  /** Grouped by source. */
  public Compressed csr() {
    return flip().csc();
  }

  /** For each destination node, how many of these edges end there. */
  public NDArray inDegrees() {
    return degrees(destinations, destinationCount());
  }

  /** For each source node, how many start there. */
  public NDArray outDegrees() {
    return degrees(sources, sourceCount());
  }

  private static NDArray degrees(DeviceIndex ends, long nodes) {
    return ends.isSorted() && ends.dimSize().orElseThrow() == nodes
        ? Torch.of("differences", ends.indptr()).run()
        : Torch.of("degrees", ends.values()).run(nodes);
  }

  /**
   * For each edge, in float32, one over the root of the product of its ends' degrees, or 0 if that
   * is 0. Within one type both are in-degrees, and between two the source's is its out-degree. They
   * are those before any trim, so that trimming changes no weight.
   */
  public NDArray symmetricNorm() {
    DeviceEdges all = untrimmed();
    NDArray inDegrees = oneType ? degrees(all.destinations, all.nodeCount()) : all.inDegrees();
    return Torch.of(
            "symmetric_norm",
            sources.values(),
            destinations.values(),
            oneType ? inDegrees : all.outDegrees(),
            inDegrees)
        .run();
  }

  /** Whether both ends are the same nodes. */
  public boolean isOneType() {
    return oneType;
  }

  /**
   * Within one type, the symmetric norm as if each node had exactly one loop: a weight for each
   * edge, which is 0 for its own loops, and then a column with that of each destination's loop.
   */
  @Internal
  public NDList loopedNorm() {
    DeviceEdges all = untrimmed();
    if (all.loopedNorm == null) {
      all.loopedNorm =
          Torch.of("looped_norm", all.sources.values(), all.destinations.values())
              .runAll(all.nodeCount());
    }
    NDArray beside = sources.values();
    NDArray rows = rows();
    return new NDList(
        rows == null
            ? Torch.head(beside, all.loopedNorm.get(0), edgeCount())
            : Torch.select(all.loopedNorm.get(0), rows),
        Torch.head(beside, all.loopedNorm.get(1), destinationCount()));
  }

  /** The first edges, which lie among the first nodes. */
  DeviceEdges trim(long edges, long sourceCount, long destinationCount) {
    NDArray rows = rows();
    return new DeviceEdges(
        sources.narrow(0, edges).withDimSize(sourceCount),
        destinations.narrow(0, edges).withDimSize(destinationCount),
        oneType,
        new Trimmed(untrimmed(), rows == null ? null : Torch.head(rows, rows, edges)));
  }

  /** The same edges in the order of their {@link #csc}, which has this permutation. */
  DeviceEdges grouped(NDArray permutation) {
    DeviceEdges entries = fromCsc(csc().indptr(), csc().indices(), oneType);
    NDArray rows = rows();
    return trimmed == null
        ? entries
        : new DeviceEdges(
            entries.sources,
            entries.destinations,
            oneType,
            new Trimmed(
                trimmed.whole(), rows == null ? permutation : Torch.select(rows, permutation)));
  }

  /** With each of the two indices changed alike. */
  DeviceEdges map(UnaryOperator<DeviceIndex> change) {
    return new DeviceEdges(change.apply(sources), change.apply(destinations), oneType, trimmed);
  }

  private DeviceEdges untrimmed() {
    return trimmed == null ? this : trimmed.whole();
  }

  private @Nullable NDArray rows() {
    return trimmed == null ? null : trimmed.rows();
  }

  /** Within one type. In a block, one end lies among fewer nodes than the other. */
  private long nodeCount() {
    return Math.max(sourceCount(), destinationCount());
  }
}
