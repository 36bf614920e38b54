package io.graphflux.files.internal.table;

import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import java.util.Optional;

/** Collects one of a graph's columns from the rows of one table or several. */
sealed interface ColumnReader
    permits VectorReader,
        SourceReader,
        LabelReader,
        TimeReader,
        SeedTimeReader,
        TypedReader,
        PlainReader {
  /** Adds a row from these columns of the table's current row. */
  void read(TableSource table, int[] columns);

  /** Adds a row for a node or edge that no table gives a value. */
  void addMissing();

  /**
   * The column, or nothing if the tables had no value for it. {@code place} names it in notices.
   */
  Optional<Column> finish(String place);
}
