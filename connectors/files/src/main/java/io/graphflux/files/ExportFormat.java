package io.graphflux.files;

/** What {@link GraphExport} writes. {@link GraphImport} reads each of them back. */
public enum ExportFormat {
  /** One file, for {@code dgl.load_graphs}. It cannot hold text. */
  DGL,
  /** A folder with a table for each node type and relation. */
  PARQUET,
  /**
   * As {@link #PARQUET}. Text that a spreadsheet would run as a formula gets a leading apostrophe.
   */
  CSV,
  /** A folder of NumPy arrays. */
  NPY
}
