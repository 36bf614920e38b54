package io.graphflux.feature;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.internal.Internal;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * The rows that are wanted of one column, and the memory to write them to. A request that a loader
 * made is valid only until its source returns.
 */
public final class FeatureRequest {
  private static final int BYTES_AT_ONCE = 16 << 20;

  private final ColumnRows wanted;
  private final ColumnType rowType;
  private final Region target;

  @Internal
  public FeatureRequest(ColumnRows wanted, ColumnType rowType, Region target) {
    this.wanted = wanted;
    this.rowType = rowType;
    this.target = target.slice(0, (long) wanted.ids().size() * rowType.rowBytes());
  }

  /**
   * A request for rows of a node column, with memory of its own that the garbage collector frees.
   *
   * @throws IllegalArgumentException if the column is text, or the rows take more than 2 GiB
   */
  public static FeatureRequest of(String type, String column, ColumnType rowType, long... ids) {
    long bytes = (long) ids.length * rowType.rowBytes();
    if (rowType.element() == ElementType.TEXT || bytes > Region.LARGEST) {
      throw new IllegalArgumentException(
          "A request is for at most 2 GiB of numbers, unlike "
              + ids.length
              + " rows of "
              + rowType
              + ". Ask for fewer rows at once, and read text from a batch.");
    }
    return new FeatureRequest(
        ColumnRows.ofNodes(type, column, new LongList(ids.clone())),
        rowType,
        Space.COLLECTED.allocate(bytes));
  }

  /** How many rows to ask for at once, in a pass over a whole column. */
  @Internal
  public static int rowsAtOnce(ColumnType rowType) {
    return Math.max(1, BYTES_AT_ONCE / Math.max(Long.BYTES, rowType.rowBytes()));
  }

  /** A request for other rows of the same column, as for those that a cache lacks. */
  public FeatureRequest forIds(long... ids) {
    return of(type(), column(), rowType, ids);
  }

  /** The node type. */
  public String type() {
    return wanted.column().part().toString();
  }

  public String column() {
    return wanted.column().name();
  }

  public ColumnType rowType() {
    return rowType;
  }

  /** The number of rows. */
  public int size() {
    return wanted.ids().size();
  }

  /** The node id of a row, as {@code n_id} has it. An id may come more than once. */
  public long id(int row) {
    return wanted.ids().get(Objects.checkIndex(row, size()));
  }

  /** A new little-endian view of the memory for the rows, which lie one after the other. */
  public ByteBuffer rows() {
    return target.buffer();
  }

  @Internal
  public ColumnRows wanted() {
    return wanted;
  }

  @Internal
  public Region target() {
    return target;
  }
}
