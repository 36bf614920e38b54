package io.graphflux.files.internal.table;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import java.util.Optional;
import java.util.function.Function;

/** Collects one of a graph's columns from the rows of one table or several. */
interface ColumnReader {
  /** For the type that the file gives a column, or else for the one that its cells show. */
  static ColumnReader of(
      TableSource table, int column, ImportJob job, Function<ImportJob, ColumnReader> ofTimes) {
    ColumnType type = table.typeOf(column).orElse(null);
    return type == null
        ? new PlainReader(job)
        : type.timeUnit().isPresent() ? ofTimes.apply(job) : new TypedReader(job, type);
  }

  /** Adds a row from these columns of the table's current row. */
  void read(TableSource table, int[] columns);

  /** Adds a row for a node or edge that no table gives a value. */
  void addMissing();

  /**
   * The column, or nothing if the tables had no value for it. {@code place} names it in notices.
   */
  Optional<Column> finish(String place);

  /** Equal for two readers if either could read the other's tables. */
  default Object meaning() {
    return getClass();
  }
}
