package io.graphflux.draw.internal;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One immutable version of a graph, and all that a sampler sees of it. Calls are in bulk, may
 * block, and may come from many threads. The caller pins {@link #lifetime} around them.
 */
public interface Snapshot extends FeatureSource {
  /** What {@link #changedSince} gives where it knows at once that no row has changed. */
  IntPredicate UNCHANGED = place -> false;

  /** How many rows a pass over a column reads at once. */
  int ROWS_IN_A_SCAN = 1 << 16;

  GraphInfo info();

  Lifetime lifetime();

  /**
   * Prepares a relation for draws, which may take a pass over its edges.
   *
   * @throws IllegalArgumentException at a weight that cannot be drawn by
   */
  Neighborhoods open(EdgeView view);

  /** The same version, which tells of the edges that stay in memory while a plan on it does. */
  default Snapshot telling(Consumer<VisibleEdges> listener) {
    return this;
  }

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

  /** A bound on a relation's edge ids. It exceeds the count where edges have been removed. */
  default long edgeIdBound(Relation relation) {
    return new Part.Edges(relation).info(info()).count();
  }

  /** The node id of each key, or -1 where there is none. */
  int[] lookUp(String type, List<String> keys);

  /**
   * A type's nodes, to draw negatives from. {@code time} is the column that says from when each
   * exists, or null if all always do. {@link EdgeView#existsFrom} reads it.
   */
  Candidates nodes(String type, @Nullable String time, boolean hidesUndated);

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

  /** Some rows of a column of single numbers. */
  default double[] numbers(ColumnRef column, RowIds rows) {
    ColumnType type = column.type(info());
    double[] numbers = new double[rows.size()];
    try (Arena scratch = new Arena()) {
      Region values = scratch.allocate((long) rows.size() * type.rowBytes());
      read(new FeatureRequest(new ColumnRows(column, rows, place -> 0), type, values));
      Arrays.setAll(
          numbers, i -> Elements.readDouble(type.element(), values, (long) i * type.rowBytes()));
    }
    return numbers;
  }

  /** How many rows of a column of single integers are from {@code least} to {@code most}. */
  default long countBetween(ColumnRef column, long least, long most) {
    return integers(column, Names.ALL).filter(value -> value >= least && value <= most).count();
  }

  /** Such a column's values in a split, or in "all". They are read as the stream is. */
  default LongStream integers(ColumnRef column, String split) {
    TypeInfo part = column.part().info(info());
    long count = part.splits().getOrDefault(split, part.count() - part.deleted());
    return scan(
        count,
        positions -> integers(column, new LongList(findSeeds(column.part(), split, positions))));
  }

  /**
   * What {@code read} gives for the numbers below {@code count}, read in pieces as the stream is.
   */
  static LongStream scan(long count, UnaryOperator<long[]> read) {
    return LongStream.iterate(0, first -> first < count, first -> first + ROWS_IN_A_SCAN)
        .mapToObj(first -> LongStream.range(first, Math.min(count, first + ROWS_IN_A_SCAN)))
        .flatMapToLong(piece -> Arrays.stream(read.apply(piece.toArray())));
  }

  /** Some rows of a text column. A sample's size depends on them, so they come before its block. */
  Content text(ColumnRows rows);

  /**
   * Refuses a batch that holds an erased node, or whose first {@code seeds} nodes include a deleted
   * one.
   *
   * @param ids null if the batch may hold any node, since a GPU draws them
   * @param timeColumn the plan's, if it has one
   */
  default void checkNodes(
      String type, @Nullable IntList ids, int seeds, @Nullable String timeColumn) {}

  /** Whether any row has had another value, which a seed of an earlier time may see. */
  default boolean wasUpdated(ColumnRef column) {
    return false;
  }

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
