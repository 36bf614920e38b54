package io.graphflux.files.internal.table;

import io.graphflux.frame.Column;
import java.util.Optional;

/** Collects one of a graph's columns from the rows of a table. */
sealed interface ColumnReader permits FeatureReader, LabelReader, PlainReader {
  void read(Row row);

  /** Adds a row for a node that the table does not list. */
  void addMissing();

  /** The column, or nothing if the table had no value for it. */
  Optional<Column> finish();
}
