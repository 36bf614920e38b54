package io.graphflux.files.internal.columnar;

import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as a Parquet file has it. DuckDB renames {@code x} beside {@code X}, and changes some
 * types.
 */
record ParquetColumn(String name, @Nullable Quirk quirk) {
  private static final int MOST_DECIMAL_DIGITS = 38;
  private static final String ZONED_NANOS = "TimestampType\\(isAdjustedToUTC=1.*NanoSeconds.*";

  /** Types that DuckDB hands over as something else, without saying so. */
  enum Quirk {
    /** They arrive as doubles, and not always as the right ones. */
    WIDE_DECIMAL,
    /** They arrive as int32. */
    ONLY_NULLS,
    /** They arrive cut to microseconds. */
    ZONED_NANOSECONDS
  }

  static List<ParquetColumn> of(Statement statement, Path file) throws SQLException {
    List<ParquetColumn> columns = new ArrayList<>();
    try (ResultSet tree =
        statement.executeQuery(
            "SELECT num_children, precision, coalesce(logical_type, ''), name FROM parquet_schema("
                + DuckDb.source(file)
                + ")")) {
      // The schema's tree comes depth first, from its root.
      tree.next();
      long descendants = 0;
      while (tree.next()) {
        if (descendants == 0) {
          String type = tree.getString(3);
          Quirk nanos = type.matches(ZONED_NANOS) ? Quirk.ZONED_NANOSECONDS : null;
          columns.add(
              new ParquetColumn(
                  tree.getString(4), type.startsWith("NullType") ? Quirk.ONLY_NULLS : nanos));
        }
        descendants = Math.max(0, descendants - 1) + tree.getLong(1);
        if (tree.getLong(2) > MOST_DECIMAL_DIGITS) {
          columns.add(
              new ParquetColumn(columns.remove(columns.size() - 1).name(), Quirk.WIDE_DECIMAL));
        }
      }
    }
    return columns;
  }
}
