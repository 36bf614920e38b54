package io.graphflux.files.internal.columnar;

import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** Parquet types that DuckDB hands over as something else, without saying so. */
enum ParquetQuirk {
  /** They arrive as doubles, and not always as the right ones. */
  WIDE_DECIMAL,
  /** They arrive as int32. */
  ONLY_NULLS,
  /** They arrive cut to microseconds. */
  ZONED_NANOSECONDS;

  private static final int MOST_DECIMAL_DIGITS = 38;

  /** The quirks of a file's columns, by position. */
  static Map<Integer, ParquetQuirk> find(Statement statement, Path file) throws SQLException {
    Map<Integer, ParquetQuirk> quirks = new HashMap<>();
    try (ResultSet tree =
        statement.executeQuery(
            "SELECT num_children, precision, coalesce(logical_type, '') FROM parquet_schema("
                + DuckDb.source(file)
                + ")")) {
      // The schema's tree comes depth first, from its root.
      tree.next();
      int column = -1;
      long descendants = 0;
      while (tree.next()) {
        boolean isColumn = descendants == 0;
        column += isColumn ? 1 : 0;
        descendants += tree.getLong(1) - (isColumn ? 0 : 1);
        String type = tree.getString(3);
        if (tree.getLong(2) > MOST_DECIMAL_DIGITS) {
          quirks.put(column, WIDE_DECIMAL);
        } else if (isColumn && type.startsWith("NullType")) {
          quirks.put(column, ONLY_NULLS);
        } else if (isColumn && type.matches("TimestampType\\(isAdjustedToUTC=1.*NanoSeconds.*")) {
          quirks.put(column, ZONED_NANOSECONDS);
        }
      }
    }
    return quirks;
  }
}
