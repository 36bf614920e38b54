package io.graphflux.index;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.index.internal.ColumnKernels;
import io.graphflux.index.internal.IndexState;
import io.graphflux.internal.Internal;

/**
 * An index on Arrow memory. One that views a column is valid as long as that column, and so are its
 * slices; the results of other operations need no closing. Any thread may read it.
 *
 * <p>A batch gives indices with the metadata that the sampler knows, also from a worker and for
 * whole graphs: see {@code Batch.sources}, {@code destinations} and {@code batchIndex}. {@code
 * Store.save} writes one index with all its metadata once it passes {@link #validate}, and {@code
 * Store.openIndex} maps it, so that processes share it.
 *
 * <table>
 * <caption>The metadata that each operation keeps</caption>
 * <tr><th>Operation<th>dimSize<th>Sorted<th>indptr
 * <tr><td>fillCache, indptr<td>If unknown, the largest value + 1; a negative value is refused<td>Kept<td>Computed, if sorted
 * <tr><td>dimResize<td>Set; refused if a value is negative or not below it<td>Kept<td>Grown or cut
 * <tr><td>copy, to, toArrow<td>Kept<td>Kept<td>Kept
 * <tr><td>sort, sortDescending<td>Kept<td>If ascending<td>Kept if it was sorted
 * <tr><td>cat<td>The largest, if all are known<td>If at most one part has values, and it is sorted<td>Dropped
 * <tr><td>narrow, slice, mask<td>Kept<td>Kept<td>Kept by a narrow or slice of the whole
 * <tr><td>flip, take, indexSelect<td>Kept<td>Only for indexSelect at sorted positions<td>Dropped
 * <tr><td>add, sub<td>Shifted, or the sum of those that are added; unknown if a result is negative<td>If no index is subtracted and all are sorted<td>Dropped
 * </table>
 *
 * <p>A narrowing or a sum that does not fit its type is an error, and never wraps. Whether int64
 * holds the sum of two indices is judged from their smallest and largest values.
 */
public final class Index extends AbstractIndex<Index, Column> {
  @Internal
  public Index(IndexState<Column> state) {
    super(ColumnKernels.INSTANCE, state);
  }

  /** An int64 index that knows nothing yet. */
  public static Index of(long... values) {
    return of(Column.of(values));
  }

  /** Views a column of single int32 or int64, with what it has kept of {@link #toColumn}. */
  public static Index of(Column column) {
    ColumnType type = column.type();
    if (!type.shape().isEmpty()
        || (type.element() != ElementType.INT32 && type.element() != ElementType.INT64)) {
      throw new IllegalArgumentException(
          "An index has one dimension, of int32 or int64, unlike " + column + ".");
    }
    return new Index(
        new IndexState<>(
            as(ColumnType.of(type.element()), column), type.dimSize(), type.isSorted()));
  }

  /**
   * The validated values as a column that carries this index's dimSize and order into a graph and
   * its store. Rows that are gathered from it, here or by a worker, keep the dimSize, and a list of
   * graphs takes the largest of its graphs'. A batch of whole graphs shifts the values as it does
   * {@code edge_index}, and drops the dimSize, so keep classes and other numbers that are not node
   * ids in a plain column.
   *
   * <p>The metadata is dropped where it could become false: by {@code Column.of} on an Arrow vector
   * or on bytes, in a live graph, in the extras of your own sampler, and in its edge columns and
   * those of a bidirectional batch, where a missing edge has -1.
   */
  public Column toColumn() {
    return as(ColumnType.of(type()).asIndex(validate().state().dimSize(), isSorted()), values());
  }

  @Internal
  @Override
  protected Index with(IndexState<Column> next) {
    return new Index(next);
  }

  private static Column as(ColumnType type, Column column) {
    return new Column(type, column.values(), column.lifetime(), null);
  }
}
