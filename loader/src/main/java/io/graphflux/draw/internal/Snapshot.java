package io.graphflux.draw.internal;

import io.graphflux.graph.GraphInfo;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import java.util.List;

/**
 * One immutable version of a graph, and all that a sampler sees of it. Calls are in bulk, may
 * block, and may come from many threads. The caller pins {@link #lifetime} around them.
 */
public interface Snapshot {
  GraphInfo info();

  Lifetime lifetime();

  /** Tells what a plan is going to read, which may be worth moving to faster memory. */
  void expect(boolean edgeIds, List<ColumnRef> columns);

  /** The node ids at these positions of a split. */
  int[] findSeeds(String type, String split, long[] seedPositions);

  /** The node id of each key, or -1 where there is none. */
  int[] lookUp(String type, List<String> keys);

  /** Draws in-edges for the nodes from {@code frontier[from]} up to {@code frontier[to]}. */
  void draw(Hop hop, int[] frontier, int from, int to, Draws into);

  /** The bytes of text in these rows; 0 for a column of numbers. */
  long textBytes(ColumnRef column, RowIds rows);

  /** Copies rows into a column's Arrow buffers: values, or for text offsets and then values. */
  void gather(ColumnRef column, RowIds rows, List<Region> buffers);
}
