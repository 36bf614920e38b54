package io.graphflux.draw.internal;

import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.RowIds;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One immutable version of a graph, and all that a sampler sees of it. Calls are in bulk, may
 * block, and may come from many threads. The caller pins {@link #lifetime} around them.
 */
public interface Snapshot extends FeatureSource {
  /** What {@link #changedSince} gives where it knows at once that no row has changed. */
  IntPredicate UNCHANGED = place -> false;

  GraphInfo info();

  Lifetime lifetime();

  /**
   * Prepares a relation for draws, which may take a pass over its edges.
   *
   * @throws IllegalArgumentException at a weight that cannot be drawn by
   */
  Neighborhoods open(EdgeView view);

  /** Draws one hop in all its relations, through what {@link #open} gave. */
  default void draw(List<Expansion> hop) {
    hop.forEach(each -> each.edges().draw(each.hop(), each.frontier(), each.into()));
  }

  /** Tells what a plan is going to read, which may be worth moving to faster memory. */
  void expect(List<EdgeView> views, boolean edgeIds, List<ColumnRef> columns);

  /**
   * A hash of what a part is apart from its columns: a type's count, a relation's edges, or a
   * list's ranges.
   */
  long structureHash(Part part);

  long columnHash(ColumnRef column);

  long splitHash(Part part, String split);

  /** The ids at these positions of a split, or of "all". */
  long[] findSeeds(Part part, String split, long[] seedPositions);

  /** The node id of each key, or -1 where there is none. */
  int[] lookUp(String type, List<String> keys);

  /**
   * A type's nodes, to draw negatives from. {@code time} is the column that says from when each
   * exists, or null if all always do.
   */
  Candidates nodes(String type, @Nullable String time);

  /** The node ids at the two ends of some edges. */
  record Ends(int[] sources, int[] destinations) {}

  Ends ends(Relation relation, long[] edgeIds);

  /**
   * For the i-th of these graphs of a list, where its nodes of a type start, at 2i, and end, at 2i
   * + 1.
   */
  int[] nodeRanges(String type, long[] graphs);

  /** Some rows of a column of single integers. */
  long[] integers(ColumnRef column, RowIds rows);

  /** Some rows of a text column. A sample's size depends on them, so they come before its block. */
  Content text(ColumnRows rows);

  /** The places of those rows that may have been different in another version of the graph. */
  default IntPredicate changedSince(String version, ColumnRows rows) {
    return version.equals(info().version()) ? UNCHANGED : place -> true;
  }

  /** Its node columns, for a caller who has not pinned it and whose ids are not to be trusted. */
  default GraphFeatures features() {
    return new GraphFeatures(
        info(), request -> lifetime().run(FileCheck.READ, () -> read(request)), () -> {});
  }
}
