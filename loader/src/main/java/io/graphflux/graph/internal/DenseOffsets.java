package io.graphflux.graph.internal;

import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import io.graphflux.memory.internal.Space;

/** An int64 offset for every node, and then the number of entries. */
public record DenseOffsets(Rows rows) implements GroupOffsets {
  @Override
  public long count() {
    return rows.count();
  }

  @Override
  public long integer(long node) {
    return rows.integer(node);
  }

  @Override
  public void readBounds(int[] nodes, int from, int n, long[] bounds) {
    rows.readPairs(nodes, from, n, bounds);
  }

  @Override
  public long ownerOf(long entry) {
    return Search.first(0, count() - 2, owner -> integer(owner + 1) > entry);
  }

  @Override
  public void forEachGroup(GroupVisitor visitor) {
    long start = integer(0);
    for (int owner = 0; owner < count() - 1; owner++) {
      long end = integer(owner + 1L);
      if (end != start) {
        visitor.visit(owner, start, end);
      }
      start = end;
    }
  }

  @Override
  public GroupOffsets resized(GroupSize size, Space space) {
    Rows offsets = Rows.allocate(space, count(), Long.BYTES);
    for (long next = 1, entries = 0; next < count(); next++) {
      entries += size.of(integer(next - 1), integer(next));
      offsets.putInteger(next, entries);
    }
    return new DenseOffsets(offsets);
  }
}
