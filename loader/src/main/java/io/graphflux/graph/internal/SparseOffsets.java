package io.graphflux.graph.internal;

import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import io.graphflux.memory.internal.Space;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The int32 owner of every entry, in ascending order, for edges that are much fewer than the nodes.
 * A group is found by binary search, which a directory narrows and for most nodes spares.
 */
public final class SparseOffsets implements GroupOffsets {
  private final Rows owners;
  private final int nodeCount;

  /** Made on first use, since opening a store reads none of its edges. */
  private volatile @Nullable Directory directory;

  /**
   * It takes at most 6 bytes for each entry. A <i>cell</i> is a run of 2^shift nodes.
   *
   * @param words a bit for each cell, set if any of its nodes owns an entry
   * @param starts the first entry of each word's nodes, and then the number of entries
   */
  private record Directory(int shift, long[] words, int[] starts) {
    int wordOf(long node) {
      return (int) (node >>> shift) / Long.SIZE;
    }

    long bitOf(int node) {
      return 1L << (node >>> shift);
    }
  }

  public SparseOffsets(Rows owners, int nodeCount) {
    this.owners = owners;
    this.nodeCount = nodeCount;
  }

  @Override
  public Rows rows() {
    return owners;
  }

  @Override
  public long count() {
    return nodeCount + 1L;
  }

  @Override
  public long integer(long node) {
    return search(directory(), Objects.checkIndex(node, count()));
  }

  @Override
  public void readBounds(int[] nodes, int from, int n, long[] bounds) {
    Directory known = directory();
    Arrays.fill(bounds, 0, 2 * n, 0);
    for (int i = 0; i < n; i++) {
      int node = Objects.checkIndex(nodes[from + i], nodeCount);
      if ((known.words[known.wordOf(node)] & known.bitOf(node)) != 0) {
        bounds[2 * i] = search(known, node);
        bounds[2 * i + 1] = search(known, node + 1L);
      }
    }
  }

  private long search(Directory known, long node) {
    int word = known.wordOf(node);
    return Search.first(
        known.starts[word], known.starts[word + 1], entry -> ownerOf(entry) >= node);
  }

  @Override
  public long ownerOf(long entry) {
    return owners.integer(entry);
  }

  /**
   * {@inheritDoc}
   *
   * @throws IllegalArgumentException at an owner that is out of range or out of order
   */
  @Override
  public void forEachGroup(GroupVisitor visitor) {
    for (long start = 0, end = 0, previous = -1; start < owners.count(); start = end) {
      long owner = ownerOf(start);
      if (owner <= previous || owner >= nodeCount) {
        throw new IllegalArgumentException(
            "the owner of entry " + start + " is out of range or out of order");
      }
      while (end < owners.count() && ownerOf(end) == owner) {
        end++;
      }
      visitor.visit((int) owner, start, end);
      previous = owner;
    }
  }

  @Override
  public GroupOffsets resized(GroupSize size, Space space) {
    IntList kept = new IntList();
    forEachGroup(
        (owner, start, end) -> {
          for (int left = size.of(start, end); left > 0; left--) {
            kept.add(owner);
          }
        });
    Rows rows = Rows.allocate(space, kept.size(), Integer.BYTES);
    for (int entry = 0; entry < kept.size(); entry++) {
      rows.putInteger(entry, kept.get(entry));
    }
    return new SparseOffsets(rows, nodeCount);
  }

  private Directory directory() {
    Directory known = directory;
    return known == null ? makeDirectory() : known;
  }

  private synchronized Directory makeDirectory() {
    Directory known = directory;
    if (known != null) {
      return known;
    }
    int shift = 0;
    while ((nodeCount >>> shift) / Long.SIZE > owners.count() / 2) {
      shift++;
    }
    int words = (nodeCount >>> shift) / Long.SIZE + 1;
    Directory made = new Directory(shift, new long[words], new int[words + 1]);
    try {
      forEachGroup(
          (owner, start, end) -> {
            made.words[made.wordOf(owner)] |= made.bitOf(owner);
            made.starts[made.wordOf(owner) + 1] = Math.toIntExact(end);
          });
    } catch (IllegalArgumentException e) {
      throw new DamagedException(
          "A relation's edges are damaged: " + Messages.clause(e) + ". Import the graph again.", e);
    }
    for (int word = 1; word <= words; word++) {
      made.starts[word] = Math.max(made.starts[word], made.starts[word - 1]);
    }
    directory = made;
    return made;
  }
}
